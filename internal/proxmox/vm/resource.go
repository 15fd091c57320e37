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
	return driver.NewResource(schemas.VMResource, vmType{})
}

// vmType implements [driver.GuestType].
type vmType struct{}

func (vmType) Layout() *driver.Layout { return layout() }

func (vmType) Timeouts(values tfvalue.Object) driver.Timeouts {
	timeouts := driver.Timeouts{
		Write:    driver.Seconds(values, "timeout_create"),
		Create:   driver.Seconds(values, "timeout_create"),
		Migrate:  driver.Seconds(values, "timeout_migrate"),
		Start:    driver.Seconds(values, "timeout_start_vm"),
		Shutdown: driver.Seconds(values, "timeout_shutdown_vm"),
		Stop:     driver.Seconds(values, "timeout_stop_vm"),
		Move:     driver.Seconds(values, "timeout_move_disk"),
	}
	if driver.IsCopy(values) {
		timeouts.Create = driver.Seconds(values, "timeout_clone")
	}
	return timeouts
}

func (vmType) CompletePlan(p *driver.Plan) {
	completeMemory(p)
	completeMACAddresses(p)
	boot := bootDiskOf(p.Current, p.Desired)
	p.BootDisk = boot
	rebuilds := boot.Changes(p.Current, p.Desired)
	p.HasWork = rebuilds || boot.HasLeftovers(p.Current) && !p.Values.Bool("protection")
	changed := p.Changed()
	if changed {
		completeDisks(p)
	}
	if rebuilds {
		completeBootDisk(p, boot)
	}
	completeCloudInit(p)
	if changed || p.PrivateState.Unfinished {
		completeBootOrder(p)
	}
	keepPasswordPlaceholder(p)
}

func (vmType) Diff(cs *driver.ChangeSet) {
	diffMigration(cs)
	diffMemory(cs)
	diffMachine(cs)
	diffAgent(cs)
	diffNICs(cs)
	diffCDROM(cs)
	late := diffDisks(cs)
	diffCloudInit(cs)
	diffSnapshotISOs(cs)
	announceDriveDeletion(cs)
	diffBootOrder(cs, late)
	refuseProtected(cs)
}

// Inspect implements [driver.GuestType].
func (vmType) Inspect(ctx context.Context, m *driver.Machine, current *driver.Guest) error {
	unmaskPassword(ctx, m)
	return inspectISO(ctx, m, current)
}

func (vmType) Create(ctx context.Context, m *driver.Machine, cs *driver.ChangeSet) error {
	if usesISO(cs.Values) {
		// Check the storage first, so that no VM is created that cannot get its ISO.
		if _, err := isoStorage(ctx, m); err != nil {
			return err
		}
	}
	if driver.IsRestore(cs.Values) {
		return restore(ctx, m)
	}
	if driver.IsClone(cs.Values) {
		return m.Clone(ctx, prepareCloneToMove)
	}
	for _, block := range []string{"cpu", "memory", "operating_system"} {
		cs.WriteDefaults(block)
	}
	if smbios := cs.Edit("smbios1"); smbios.Set["uuid"] == "" {
		smbios.Put("smbios.uuid", "uuid", m.Token())
	}
	return m.CreateEmpty(ctx, cs, nil)
}
