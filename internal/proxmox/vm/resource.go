// Package vm implements the resource proxmox_virtual_environment_vm. Package driver maps its attributes to the
// VM's settings using the generated schema. This package adds the extra handling that each kind of device
// needs, and the cost of each change.
package vm

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/schemas"
)

// NewResource returns the VM resource.
func NewResource() resource.Resource {
	return driver.NewResource(schemas.VMResource, overlay{})
}

// overlay implements [driver.Overlay].
type overlay struct{}

func (overlay) Layout() *driver.Layout { return layout() }

func (overlay) Limits(values tfvalue.Object) driver.Limits {
	limits := driver.Limits{
		Write:    driver.Seconds(values, "timeout_create"),
		Create:   driver.Seconds(values, "timeout_create"),
		Migrate:  driver.Seconds(values, "timeout_migrate"),
		Start:    driver.Seconds(values, "timeout_start_vm"),
		Shutdown: driver.Seconds(values, "timeout_shutdown_vm"),
		Stop:     driver.Seconds(values, "timeout_stop_vm"),
		Move:     driver.Seconds(values, "timeout_move_disk"),
	}
	if driver.IsClone(values) {
		limits.Create = driver.Seconds(values, "timeout_clone")
	}
	return limits
}

func (overlay) Complete(p *driver.Plan) {
	completeMemory(p)
	completeMACAddresses(p)
	changed := p.Changed()
	if changed {
		completeDisks(p)
	}
	completeCloudInit(p)
	if changed || p.Record.Unfinished {
		completeBootOrder(p)
	}
	keepStandIn(p)
}

func (overlay) Draft(d *driver.Draft) {
	draftMemory(d)
	draftMachine(d)
	draftAgent(d)
	draftNICs(d)
	draftCDROM(d)
	late := draftDisks(d)
	draftCloudInit(d)
	announceDriveDeletion(d)
	draftBootOrder(d, late)
	refuseProtected(d)
}

// Inspect implements [driver.Overlay].
func (overlay) Inspect(ctx context.Context, m *driver.Machine, have *driver.Guest) error {
	unmaskPassword(ctx, m)
	return inspectSeed(ctx, m, have)
}

func (overlay) Make(ctx context.Context, m *driver.Machine, d *driver.Draft) error {
	if usesSeed(d.Values) {
		// Check the storage first, so that no VM is created that cannot get its ISO.
		if _, err := seedStorage(ctx, m); err != nil {
			return err
		}
	}
	if driver.IsClone(d.Values) {
		return m.Clone(ctx, prepareCloneToMove)
	}
	for _, block := range []string{"cpu", "memory", "operating_system"} {
		d.WriteDefaults(block)
	}
	if smbios := d.Edit("smbios1"); smbios.Set["uuid"] == "" {
		smbios.Put("smbios.uuid", "uuid", m.Token())
	}
	return m.CreateEmpty(ctx, d, nil)
}
