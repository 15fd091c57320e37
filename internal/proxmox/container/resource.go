// Package container is the resource proxmox_virtual_environment_container. Package
// guest maps its attributes to the configuration by the generated fields; this
// package adds what volumes, network interfaces and id maps need beyond that, and
// what each change costs.
package container

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/guest"
	"github.com/virtform/virtform/internal/proxmox/inventory"
	"github.com/virtform/virtform/internal/proxmox/schemas"
	"github.com/virtform/virtform/internal/tfvalue"
)

// NewResource makes the resource.
func NewResource() resource.Resource {
	return &guest.Resource{
		Base:    generic.Base[*engine.Client]{Definition: schemas.ContainerResource, Name: schemas.ContainerResource.Names[0]},
		Overlay: overlay{},
	}
}

// Overlays gives the overlay of the data sources container and containers.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{"container_summaries": {Store: inventory.Summaries(engine.LXC)}}
}

// overlay implements [guest.Overlay].
type overlay struct{}

func (overlay) Layout() *guest.Layout { return layout() }

func (overlay) Name(values tfvalue.Object) string { return values.String("initialization.hostname") }

func (overlay) Limits(values tfvalue.Object) guest.Limits {
	update, shutdown := guest.Seconds(values, "timeout_update"), guest.Seconds(values, "timeout_delete")
	limits := guest.Limits{Write: update, Create: guest.Seconds(values, "timeout_create"), Migrate: update, Start: update, Shutdown: shutdown, Stop: shutdown}
	if guest.IsClone(values) {
		limits.Create = guest.Seconds(values, "timeout_clone")
	}
	return limits
}

func (overlay) Complete(p *guest.Plan) {
	completeOrigin(p)
	completeDNS(p)
	if p.Changed() {
		completeMounts(p)
	}
}

func (overlay) Draft(d *guest.Draft) {
	draftOrigin(d)
	draftFeatures(d)
	draftEnvironment(d)
	draftMounts(d)
	draftIDMap(d)
	draftNICs(d)
}

func (o overlay) Make(ctx context.Context, m *guest.Machine, d *guest.Draft) error {
	if guest.IsClone(d.Values) {
		if err := m.Clone(ctx, "hostname", o.Name(d.Values)); err != nil {
			return err
		}
		return meetClone(ctx, m, d.Want)
	}
	d.WriteDefaults("cpu")
	d.WriteDefaults("memory")
	params, err := guest.Params(d.Have, d.Edits())
	if err != nil {
		return err
	}
	addOrigin(params, d.Want)
	// Nothing in a container's configuration is unique, so a likeness must do.
	wanted := d.After()
	return m.Create(ctx, params, func(g *guest.Guest) bool {
		return !slices.ContainsFunc([]string{"hostname", "description", "memory", "swap", "cores", "onboot"}, func(key string) bool {
			return wanted.Has(key) && plainText(g.Config[key]) != plainText(wanted.Config[key])
		})
	})
}

// Destroyed has nothing to do: the engine frees all that a container owns.
func (overlay) Destroyed(context.Context, *guest.Machine, *guest.Guest) error { return nil }
