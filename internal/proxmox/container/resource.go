// Package container implements the resource proxmox_virtual_environment_container. Package driver maps its
// attributes to the container's settings using the generated schema. This package adds the extra handling that
// volumes, network interfaces and id maps need, and the cost of each change.
package container

import (
	"context"
	"fmt"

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
	return driver.NewResource(schemas.ContainerResource, containerType{})
}

// Overlays returns the overlay of the data sources container and containers.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{"container_summaries": {Store: inventory.Summaries(engine.LXC)}}
}

// containerType implements [driver.GuestType].
type containerType struct{}

func (containerType) Layout() *driver.Layout { return layout() }

func (containerType) Timeouts(values tfvalue.Object) driver.Timeouts {
	update := driver.Seconds(values, "timeout_update")
	shutdown := driver.Seconds(values, "timeout_delete")
	timeouts := driver.Timeouts{
		Create: driver.Seconds(values, "timeout_create"),
		Write:  update, Move: update, Migrate: update, Start: update, Shutdown: shutdown, Stop: shutdown,
	}
	if driver.IsCopy(values) {
		timeouts.Create = driver.Seconds(values, "timeout_clone")
	}
	return timeouts
}

func (containerType) CompletePlan(p *driver.Plan) {
	completeOrigin(p)
	completeDNS(p)
	if p.Changed() {
		completeMounts(p)
	}
}

func (containerType) Diff(cs *driver.ChangeSet) {
	diffOrigin(cs)
	diffFeatures(cs)
	diffEnvironment(cs)
	diffMounts(cs)
	diffIDMap(cs)
	diffNICs(cs)
}

func (containerType) Check(ctx context.Context, m *driver.Machine, cs *driver.ChangeSet) {
	if cs.IsNew() && !driver.IsCopy(cs.Values) {
		m.CheckFile(ctx, cs, templateAttribute, cs.Values.String(templateAttribute), true)
	}
	for _, slot := range cs.Current.Keys(holdsVolume) {
		bound := isPath(volumeIn(cs.Current, slot)) && !driver.ParseBool(cs.Current.Text(slot, "shared"))
		if cs.Migrates() && bound && !cs.Changes(slot) {
			cs.RefuseMigration(fmt.Sprintf(
				"%s is a path of node %q. If every node has the same files there, set shared = true in its block.", slot, m.Node))
		}
	}
}

func (containerType) Create(ctx context.Context, m *driver.Machine, cs *driver.ChangeSet) error {
	if driver.IsRestore(cs.Values) {
		if _, err := m.Restore(ctx); err != nil {
			return err
		}
		return inspectClone(ctx, m, cs.Desired)
	}
	if driver.IsClone(cs.Values) {
		if err := m.Clone(ctx, nil); err != nil {
			return err
		}
		return inspectClone(ctx, m, cs.Desired)
	}
	cs.WriteDefaults("cpu")
	cs.WriteDefaults("memory")
	return m.CreateEmpty(ctx, cs, originParams(cs.Desired))
}

// GeneratedDisks returns nil, because a container has only data volumes.
func (containerType) GeneratedDisks(*driver.Guest, *driver.PrivateState) []guest.Disk { return nil }

// KeepOnDestroy returns nil, because the engine deletes every listed volume that has the container's id.
func (containerType) KeepOnDestroy() func(context.Context, *driver.Machine, []string) error {
	return nil
}

// AfterDestroy does nothing, because the engine deletes everything that a container owns.
func (containerType) AfterDestroy(context.Context, *driver.Machine, *driver.Guest) error { return nil }
