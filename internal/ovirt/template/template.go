// Package template holds the overlays of templates, which the engine creates and
// removes in the background.
package template

import (
	"context"
	"errors"
	"fmt"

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
			Store:          func(c *engine.Client, base generic.Store) generic.Store { return store{base, c} },
			DestroyEffects: destroyEffects,
			Upgrade:        v0.Refuse("cores"),
		},
		"templates": {Store: func(_ *engine.Client, base generic.Store) generic.Store { return listStore{base} }},
	}
}

type store struct {
	generic.Store
	client *engine.Client
}

func (s store) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	unlock, err := s.client.Lock(ctx, req.Values.String("vm_id"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	// The engine would refuse a VM that is still being copied or is still stopping, as if it were running.
	if _, err := s.client.WaitForStableVM(ctx, req.Values.String("vm_id")); err != nil {
		return nil, fmt.Errorf("vm_id: %w", err)
	}
	ctx = engine.TrackWrites(ctx)
	template, err := s.Store.Create(ctx, req)
	if err != nil {
		return nil, err
	}
	isCopied := func(template *api.Template) (bool, error) {
		if template.GetStatus() == api.TemplateStatusIllegal {
			return false, s.client.JobError(ctx, "the template is in status illegal")
		}
		return template.GetStatus() == api.TemplateStatusOk, nil
	}
	read := api.GetTemplate(template.String("id"))
	_, err = engine.Await(ctx, s.client, read, "the template's disks to be copied", isCopied)
	if errors.Is(err, engine.ErrNotFound) {
		return nil, err
	}
	return template, err
}

// attachmentsField is where Read puts the template's disks. The engine lists them only to an
// administrator.
const attachmentsField = "disk_attachments.disk_attachment"

func (s store) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	template, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	withDisks := api.ListTemplateDiskAttachmentsParams{Follow: new("disk")}
	disks, err := s.client.List(ctx, api.ListTemplateDiskAttachments(template.String("id"), withDisks).Call)
	template.Set(attachmentsField, disks)
	return template, err
}

func destroyEffects(_ tfvalue.Object, template wire.Object) effect.List {
	var effects effect.List
	for _, attachment := range rest.DecodeAll[*api.DiskAttachment](template.Objects(attachmentsField)) {
		effects = append(effects, effect.Effect{
			Kind: effect.DeleteData,
			ID:   attachment.GetID(),
			Name: fmt.Sprintf("disk %q", attachment.GetDisk().GetAlias()),
			Size: attachment.GetDisk().GetProvisionedSize(),
		})
	}
	return effects
}

func (s store) Delete(ctx context.Context, req *generic.Request) error {
	read := api.GetTemplate(req.Values.String("id"))
	return s.client.Remove(ctx, engine.CallOf(req.Type.Delete, req), read.Call, "the template")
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
