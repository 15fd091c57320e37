// Package container implements the resource proxmox_virtual_environment_container. Package driver maps its
// attributes to the container's settings using the generated schema. This package adds the extra handling that
// volumes, network interfaces and id maps need, and the cost of each change.
package container

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/inventory"
	"github.com/virtform/virtform/internal/proxmox/schemas"
)

// NewResource returns the container resource.
func NewResource() resource.Resource {
	return driver.NewResource(schemas.ContainerResource, overlay{})
}

// Overlays returns the overlay of the data sources container and containers.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{"container_summaries": {Store: inventory.Summaries(engine.LXC)}}
}

// overlay implements [driver.Overlay].
type overlay struct{}

func (overlay) Layout() *driver.Layout { return layout() }

func (overlay) Limits(values tfvalue.Object) driver.Limits {
	update := driver.Seconds(values, "timeout_update")
	shutdown := driver.Seconds(values, "timeout_delete")
	limits := driver.Limits{
		Create: driver.Seconds(values, "timeout_create"),
		Write:  update, Move: update, Migrate: update, Start: update, Shutdown: shutdown, Stop: shutdown,
	}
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

func (overlay) Check(ctx context.Context, m *driver.Machine, d *driver.Draft) {
	if d.New() && !driver.IsClone(d.Values) {
		m.CheckFile(ctx, d, templateAttribute, d.Values.String(templateAttribute), true)
	}
}

func (overlay) Make(ctx context.Context, m *driver.Machine, d *driver.Draft) error {
	if driver.IsClone(d.Values) {
		if err := m.Clone(ctx, nil); err != nil {
			return err
		}
		return meetClone(ctx, m, d.Want)
	}
	d.WriteDefaults("cpu")
	d.WriteDefaults("memory")
	return m.CreateEmpty(ctx, d, originParams(d.Want))
}

// Generated returns nil, because a container has only data volumes.
func (overlay) Generated(*driver.Guest, *driver.Record) []guest.Disk { return nil }

// KeepOnDestroy returns nil, because the engine deletes every listed volume that has the container's id.
func (overlay) KeepOnDestroy() func(context.Context, *driver.Machine, []string) error { return nil }

// Destroyed does nothing, because the engine deletes everything that a container owns.
func (overlay) Destroyed(context.Context, *driver.Machine, *driver.Guest) error { return nil }
