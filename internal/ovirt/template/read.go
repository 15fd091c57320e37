package template

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// effectsField is where Read puts what a destroy would delete.
const effectsField = "destroy_effects"

func destroyEffects(_ tfvalue.Object, template wire.Object) effect.List {
	effects, _ := template[effectsField].(effect.List)
	return effects
}

// Read reports the identity of the template itself, and the settings of the version that new VMs get.
func (s *store) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	own, err := s.readOwn(ctx, req)
	if err != nil {
		return nil, err
	}
	versions, err := s.versionsOf(ctx, rest.Decode[*api.Template](own), req.Values)
	if err != nil {
		return nil, err
	}
	// An illegal version is what a failed copy or deletion leaves, so its image is to be made again.
	usable := slices.DeleteFunc(slices.Clone(versions), func(version *api.Template) bool {
		return version.GetStatus() == api.TemplateStatusIllegal
	})
	latest := usable.find(s.latestID(req))
	if latest == nil && !req.Values.Known("image") {
		latest = versions[0]
		if len(usable) > 0 {
			latest = usable[len(usable)-1]
		}
	}
	template := own
	if latest != nil {
		template = rest.Encode(latest)
		for _, field := range []string{"id", "name", "version"} {
			template[field] = own[field]
		}
		template.Set(latestVersion, latest.GetID())
	}
	hideMark(template)
	ids := wire.Object{}
	for _, version := range usable {
		if key := markOf(version).key; key != "" {
			ids[key] = version.GetID()
		}
	}
	template.Set(imageVersions, ids)
	template[effectsField], err = s.listEffects(ctx, req.Values, versions)
	return template, err
}

// latestID returns the id of the version that holds the configured image, as far as it is known.
func (s *store) latestID(req *generic.Request) string {
	return cmp.Or(s.latest, req.Values.String(latestVersion), req.Prior.String(latestVersion))
}

// readOwn reads the template. If someone has deleted the base, the engine has made the next version the base,
// and a refresh follows it.
func (s *store) readOwn(ctx context.Context, req *generic.Request) (wire.Object, error) {
	own, err := s.Store.Read(ctx, req)
	if isRefresh := req.Config == nil; !isRefresh || !errors.Is(err, engine.ErrNotFound) {
		return own, err
	}
	ids := req.Values.Object(imageVersions)
	for _, key := range slices.Sorted(maps.Keys(ids)) {
		version, readErr := engine.Do(ctx, s.client, api.GetTemplate(ids.String(key)))
		if readErr == nil {
			return s.Store.Read(ctx, withID(req, baseID(version)))
		}
		if !errors.Is(readErr, engine.ErrNotFound) {
			return nil, readErr
		}
	}
	return nil, err
}

// listEffects lists what a destroy deletes besides the template itself. The engine lists a template's disks
// only to an administrator.
func (s *store) listEffects(ctx context.Context, values tfvalue.Object, versions family) (effect.List, error) {
	var effects effect.List
	for i, version := range versions {
		if i > 0 {
			effects = append(effects, effect.Effect{Kind: effect.Delete, ID: version.GetID(), Name: describe(version)})
		}
		withDisks := api.ListTemplateDiskAttachmentsParams{Follow: new("disk")}
		attachments, err := engine.List(ctx, s.client, api.ListTemplateDiskAttachments(version.GetID(), withDisks))
		// A version that has just been deleted must not look as if the template were gone.
		if err != nil && (i == 0 || !errors.Is(err, engine.ErrNotFound)) {
			return nil, err
		}
		for _, attachment := range attachments {
			effects = append(effects, effect.Effect{
				Kind: effect.DeleteData,
				ID:   attachment.GetID(),
				Name: fmt.Sprintf("disk %q", attachment.GetDisk().GetAlias()),
				Size: attachment.GetDisk().GetProvisionedSize(),
			})
		}
	}
	if !values.Known("image") {
		return effects, nil
	}
	leftovers, err := builderFor(s.client, versions[0].GetName(), versions[0].GetCluster().GetID()).leftovers(ctx)
	return append(effects, leftovers...), err
}
