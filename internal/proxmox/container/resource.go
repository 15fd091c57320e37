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
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/inventory"
	"github.com/virtform/virtform/internal/proxmox/schemas"
	"github.com/virtform/virtform/internal/tfvalue"
)

// NewResource makes the resource.
func NewResource() resource.Resource {
	return &driver.Resource{
		Base:    generic.Base[*engine.Client]{Definition: schemas.ContainerResource, Name: schemas.ContainerResource.Names[0]},
		Overlay: overlay{},
	}
}

// Overlays gives the overlay of the data sources container and containers.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{"container_summaries": {Store: inventory.Summaries(engine.LXC)}}
}

// overlay implements [driver.Overlay].
type overlay struct{}

func (overlay) Layout() *driver.Layout { return layout() }

func (overlay) Name(values tfvalue.Object) string { return values.String("initialization.hostname") }

func (overlay) Limits(values tfvalue.Object) driver.Limits {
	update, shutdown := driver.Seconds(values, "timeout_update"), driver.Seconds(values, "timeout_delete")
	limits := driver.Limits{Write: update, Create: driver.Seconds(values, "timeout_create"), Migrate: update, Start: update, Shutdown: shutdown, Stop: shutdown}
	if driver.IsClone(values) {
		limits.Create = driver.Seconds(values, "timeout_clone")
	}
	return limits
}

func (overlay) Complete(p *driver.Plan) {
	completeOrigin(p)
	completeDNS(p)
	if p.Changed() {
		completeMounts(p)
	}
}

func (overlay) Draft(d *driver.Draft) {
	draftOrigin(d)
	draftFeatures(d)
	draftEnvironment(d)
	draftMounts(d)
	draftIDMap(d)
	draftNICs(d)
}

func (o overlay) Make(ctx context.Context, m *driver.Machine, d *driver.Draft) error {
	if driver.IsClone(d.Values) {
		if err := m.Clone(ctx, "hostname", o.Name(d.Values)); err != nil {
			return err
		}
		return meetClone(ctx, m, d.Want)
	}
	d.WriteDefaults("cpu")
	d.WriteDefaults("memory")
	params, err := driver.Params(d.Have, d.Edits())
	if err != nil {
		return err
	}
	addOrigin(params, d.Want)
	// Nothing in a container's configuration is unique, so a likeness must do.
	wanted := d.After()
	return m.Create(ctx, params, func(g *driver.Guest) bool {
		return !slices.ContainsFunc([]string{"hostname", "description", "memory", "swap", "cores", "onboot"}, func(key string) bool {
			return wanted.Has(key) && plainText(g.Config[key]) != plainText(wanted.Config[key])
		})
	})
}

// Destroyed has nothing to do: the engine frees all that a container owns.
func (overlay) Destroyed(context.Context, *driver.Machine, *driver.Guest) error { return nil }
