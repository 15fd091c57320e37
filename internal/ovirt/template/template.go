// Package template holds the overlays of templates, which the engine creates and removes in the background.
// A template comes from a VM, an OVA file or an image. Only one that comes from an image gets versions.
package template

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	v0 "github.com/virtform/virtform/internal/ovirt/v0"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlays returns this package's overlays.
func Overlays() engine.Overlays {
	return engine.Overlays{
		"template": {
			Store:          func(c *engine.Client, base generic.Store) generic.Store { return &store{Store: base, client: c} },
			Validate:       validate,
			Plan:           plan,
			DestroyEffects: destroyEffects,
			Upgrade:        v0.Refuse("cores"),
		},
		"template_lookup": {Store: func(_ *engine.Client, base generic.Store) generic.Store { return lookupStore{base} }},
		"templates":       {Store: func(_ *engine.Client, base generic.Store) generic.Store { return listStore{base} }},
	}
}

// store serves one operation on one template.
type store struct {
	generic.Store
	client *engine.Client
	// latest is the id of the version that this operation has chosen or made, if any.
	latest string
}

func (s *store) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	ctx = engine.TrackWrites(generic.WithWarnings(ctx, req.Diagnostics))
	create := s.createFromVM
	switch {
	case req.Values.Known("image"):
		create = s.createFromImage
	case req.Values.Known("ova"):
		create = s.createFromOVA
	}
	id, err := create(ctx, req)
	if id == "" {
		return nil, err
	}
	s.latest = id
	return engine.Ref(id), err
}

func (s *store) createFromVM(ctx context.Context, req *generic.Request) (string, error) {
	unlock, err := s.client.Lock(ctx, req.Values.String("vm_id"))
	if err != nil {
		return "", err
	}
	defer unlock()
	// The engine would refuse a VM that is still being copied or is still stopping, as if it were running.
	if _, err := s.client.WaitForStableVM(ctx, req.Values.String("vm_id")); err != nil {
		return "", fmt.Errorf("vm_id: %w", err)
	}
	template, err := s.Store.Create(ctx, req)
	if err != nil {
		return "", err
	}
	return awaitCopy(ctx, s.client, template.String("id"))
}

// awaitCopy waits until a new template is ready. It returns the id unless the engine has removed the template.
func awaitCopy(ctx context.Context, c *engine.Client, id string) (string, error) {
	isCopied := func(template *api.Template) (bool, error) {
		if template.GetStatus() == api.TemplateStatusIllegal {
			return false, c.JobError(ctx, "the template is in status illegal")
		}
		return template.GetStatus() == api.TemplateStatusOk, nil
	}
	_, err := engine.Await(ctx, c, api.GetTemplate(id), "the template's disks to be copied", isCopied)
	if errors.Is(err, engine.ErrNotFound) {
		return "", err
	}
	return id, err
}

// Update adds a version first, so that a bad image changes nothing.
func (s *store) Update(ctx context.Context, req *generic.Request) error {
	ctx = engine.TrackWrites(generic.WithWarnings(ctx, req.Diagnostics))
	if err := s.updateImage(ctx, req); err != nil {
		return err
	}
	body := engine.BodyOf(req)
	if len(body) == 0 {
		return nil
	}
	versions, err := s.versions(ctx, req.Values)
	if err != nil {
		return err
	}
	// A change that reaches the latest version counts as done, so that version comes last.
	latest := versions.find(s.latestID(req))
	if latest != nil {
		versions = append(versions.without(latest), latest)
	}
	for _, version := range versions {
		if err := s.configure(ctx, version, body); err != nil {
			return err
		}
	}
	return nil
}

func (s *store) UpdateUnchanged(ctx context.Context, req *generic.Request) error {
	return s.Update(ctx, req)
}

// configure sends settings to one version, and keeps its mark.
func (s *store) configure(ctx context.Context, version *api.Template, settings wire.Object) error {
	body := settings.Clone()
	if !isBase(version) {
		body.Delete("name")
		body.Delete("version")
	}
	if body.Has("comment") {
		body.Set("comment", markOf(version).appendTo(body.String("comment")))
	}
	if len(body) == 0 {
		return nil
	}
	_, err := engine.Do(ctx, s.client, api.UpdateTemplate(version.GetID(), rest.Decode[*api.Template](body)))
	return err
}

func (s *store) Delete(ctx context.Context, req *generic.Request) error {
	if req.Values.Known("image") {
		b := newBuilder(s.client, req.Values)
		if err := s.client.WithLock(ctx, b.vmID, func() error { return b.remove(ctx) }); err != nil {
			return err
		}
	}
	versions, err := s.versions(ctx, req.Values)
	if err != nil {
		return err
	}
	if err := s.checkRemovable(ctx, versions); err != nil {
		return err
	}
	// The base goes last, because the engine would make another version the base.
	for _, version := range slices.Backward(versions) {
		if err := removeTemplate(ctx, s.client, version.GetID()); err != nil {
			return err
		}
	}
	return nil
}

func removeTemplate(ctx context.Context, c *engine.Client, id string) error {
	return c.Remove(ctx, api.RemoveTemplate(id).Call, api.GetTemplate(id).Call, "the template")
}

// checkRemovable keeps a destroy from deleting some versions before it is refused another.
func (s *store) checkRemovable(ctx context.Context, versions family) error {
	if len(versions) < 2 {
		return nil
	}
	for _, version := range versions {
		if version.GetDeleteProtected() {
			return fmt.Errorf("%s has delete protection, so nothing was deleted; "+
				"apply delete_protected = false first", describe(version))
		}
		if err := effect.Check(ctx, effect.Delete, version.GetID()); err != nil {
			return err
		}
	}
	// A template's name has only characters that are safe in a search.
	search := "template.name=" + versions[0].GetName()
	vms, err := engine.List(ctx, s.client, api.ListVms(api.ListVmsParams{Search: &search}))
	var users []string
	for _, vm := range vms {
		if versions.find(vm.GetTemplate().GetID()) != nil {
			users = append(users, vm.GetName())
		}
	}
	if len(users) > 0 {
		return fmt.Errorf("it is being used by the VMs %s, so nothing was deleted", strings.Join(users, ", "))
	}
	return err
}

// withID returns a copy of the request that is about another version.
func withID(req *generic.Request, id string) *generic.Request {
	other := *req
	other.Values = maps.Clone(req.Values)
	other.Values["id"] = tfvalue.String(id)
	return &other
}

// lookupStore hides the marks from the data source.
type lookupStore struct{ generic.Store }

func (l lookupStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	template, err := l.Store.Read(ctx, req)
	hideMark(template)
	return template, err
}

func (l lookupStore) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	templates, err := l.Store.List(ctx, req)
	for _, template := range templates {
		hideMark(template)
	}
	return templates, err
}

// listStore adds fail_on_empty to the list of templates.
type listStore struct{ generic.Store }

func (l listStore) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	templates, err := l.Store.List(ctx, req)
	if err == nil && len(templates) == 0 && req.Values.Bool("fail_on_empty") {
		err = errors.New("this login sees no template of that name, and fail_on_empty is set; " +
			"names are compared exactly, case included")
	}
	return templates, err
}
