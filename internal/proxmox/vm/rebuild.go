package vm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// bootSlot returns the slot of the disk that a VM boots from, or "". Without a boot order that names a disk, the
// engine tries the buses in this order.
func bootSlot(g *driver.Guest) string {
	disks := slices.DeleteFunc(g.Keys(isDisk), g.IsBeingPrepared)
	if i := slices.IndexFunc(disks, func(slot string) bool { return isBootDisk(g, slot) }); i >= 0 {
		return disks[i]
	}
	for _, bus := range []string{"ide", "scsi", "virtio", "sata"} {
		if i := slices.IndexFunc(disks, func(slot string) bool { return driver.Family(slot) == bus }); i >= 0 {
			return disks[i]
		}
	}
	return ""
}

// rebuiltSlot returns the slot of the disk that a rebuild replaces, or "".
func rebuiltSlot(current *driver.Guest, desired driver.Desired) string {
	// If someone has detached the boot disk, a data disk is now first in the order, and must not be replaced.
	applied := layout().NewGuest(current.ID, desired.PrivateState.Applied)
	if desired.PrivateState.Origin == driver.Created {
		// The default order has the first disk of each bus, and the firmware passes over one that was made empty.
		for _, slot := range bootOrder(applied) {
			if imageOf(diskAt(desired.Prior, slot)) != "" {
				return slot
			}
		}
	}
	return cmp.Or(bootSlot(applied), bootSlot(current))
}

// bootCandidates lists the disks that a VM may boot from, if they are on several buses and nobody chose their order.
func bootCandidates(cs *driver.ChangeSet) []string {
	applied := cs.Applied()
	order := bootOrder(applied)
	disks := slices.DeleteFunc(append(slices.Clone(order), applied.Settings["bootdisk"]), func(slot string) bool {
		return !isDisk(applied, slot)
	})
	if len(disks) == 0 {
		disks = applied.Keys(isDisk)
	} else if slices.Equal(order, cs.Config.Strings("boot_order")) {
		return nil
	}
	if !slices.ContainsFunc(disks, func(slot string) bool { return driver.Family(slot) != driver.Family(disks[0]) }) {
		return nil
	}
	return disks
}

// originOf returns what the boot disk in a slot is made from, and the attribute that says so.
func originOf(values tfvalue.Object, slot string) (origin, attribute string) {
	for _, name := range []string{"file_id", "import_from"} {
		if block := diskAt(values, slot); block.String(name) != "" || block.Unknown(name) {
			return block.String(name), driver.Label("disk", slot) + "." + name
		}
	}
	return values.String("clone.vm_id"), "clone.vm_id"
}

// bootDiskOf describes the VM's boot disk as a plan wants it.
func bootDiskOf(current *driver.Guest, desired driver.Desired) driver.BootDisk {
	if desired.Prior == nil {
		return driver.BootDisk{}
	}
	slot := rebuiltSlot(current, desired)
	block, written := diskAt(desired.Values, slot), diskAt(desired.Config, slot)
	boot := driver.BootDisk{Slot: slot, Image: imageOf(block), Size: current.Size(slot)}
	boot.Origin, boot.Cause = originOf(desired.Values, slot)
	boot.PriorOrigin, _ = originOf(desired.Prior, slot)
	switch {
	case !slotsKnown(desired.Config, "disk") && imageOf(diskAt(desired.Prior, slot)) != "":
		boot.Unknown, boot.Cause = true, "disk"
	case written.Unknown("file_id"), written.Unknown("import_from"):
		boot.Unknown = true
	case boot.Image == "":
		boot.Unknown = desired.Values.Unknown("clone.vm_id")
	case block.Known("active") && newPlannedDisk(current, desired, "disk", block).desired == "":
		return driver.BootDisk{} // The disk was deleted, and is made again from the planned image anyway.
	}
	if block == nil && imageOf(diskAt(desired.Prior, slot)) != "" && !boot.Unknown {
		boot.Origin = "" // Removing the boot disk's block only forgets it.
	}

	present := volumeIn(current, slot).storage()
	boot.Storage = cmp.Or(block.String("datastore_id"), desired.Values.String("clone.datastore_id"), present)
	boot.FormatDeclared = written.String("file_format") != ""
	if boot.FormatDeclared {
		boot.Format = block.String("file_format")
	} else if boot.Storage == present {
		boot.Format = current.Format(slot)
	}
	boot.Format = importFormat(boot.Image, boot.Format)
	if written.Known("size") {
		boot.Size = block.Int("size") * gibibyte
	}
	return boot
}

// completeBootDisk marks what a rebuild changes about the boot disk's block as unknown.
func completeBootDisk(p *driver.Plan, boot driver.BootDisk) {
	p.EditBlocks("disk", func(planned, config tfvalue.Object) {
		if planned.String("interface") == boot.Slot {
			driver.MarkUnknown(planned, config, "path_in_datastore", "actual_size", "file_format")
		}
	})
}

// leaveToRebuild drops the changes of the boot disk's volume, since its successor is made as declared.
func leaveToRebuild(v *driver.VolumeSpec, boot driver.BootDisk) {
	v.MayMove = boot.Unknown && (v.Moves || v.MayMove)
	v.Moves = false
	v.GrowTo = 0
}

// checkBootDisk records what a rebuild needs of the login and of the boot disk's block.
func checkBootDisk(cs *driver.ChangeSet, boot driver.BootDisk) {
	if engine.NeedsPath(boot.Image) {
		cs.Requirements = append(cs.Requirements, driver.Requirement{
			Attribute: boot.Cause, Check: func(c *engine.Client) error { return c.CanImport(boot.Image) },
		})
	}
	summary := fmt.Sprintf("%s cannot get a rebuild for its new %s", cs.Name, boot.Cause)
	if disks := bootCandidates(cs); len(disks) > 0 && boot.Image == "" && boot.IsEdit() && !boot.Unknown {
		cs.Refuse(summary, fmt.Sprintf("Any of %s could be its boot disk, and the others may hold data. Set a boot_order "+
			"whose first disk is the boot disk. Apply that first, with the former origin.", strings.Join(disks, ", ")))
	}
	if diskAt(cs.Config, boot.Slot).String("path_in_datastore") != "" && !boot.Unknown {
		cs.Refuse(summary, fmt.Sprintf(
			"%s.path_in_datastore names the volume of its boot disk, which a rebuild would replace. "+
				"Leave that attribute out, unless the disk is a standalone one.", driver.Label("disk", boot.Slot)))
	}
}

// checkRebuild asks the engine whether the new boot disk can be made, and warns of a source for other firmware.
func checkRebuild(ctx context.Context, m *driver.Machine, cs *driver.ChangeSet) {
	boot := bootDiskOf(cs.Current, cs.Desired)
	if !boot.Changes(cs.Current, cs.Desired) || boot.Unknown || !cs.MakesBootDisk() {
		return
	}
	if block := diskAt(cs.Values, boot.Slot); !block.Unknown("datastore_id") && boot.Storage != "" {
		m.CheckStorage(ctx, cs, driver.Label("disk", boot.Slot)+".datastore_id", boot.Storage, boot.IsEdit())
	}
	if boot.Image != "" {
		m.CheckFile(ctx, cs, boot.Cause, boot.Image, boot.IsEdit())
		disk := newPlannedDisk(cs.Current, cs.Desired, "disk", diskAt(cs.Values, boot.Slot))
		checkWorkingStorage(ctx, m, cs, disk)
		return
	}
	firmware := func(g *driver.Guest) string { return cmp.Or(g.Settings["bios"], "seabios") }
	// The same apply may make the source, so one that cannot be read is no error yet.
	if source := m.ReadSource(ctx); source != nil && firmware(source) != firmware(cs.After()) {
		cs.Notice(fmt.Sprintf("%s may not boot the disk of VM %d", cs.Name, source.ID), fmt.Sprintf(
			"That VM has bios = %q, and a rebuild keeps this one's %q. Set bios, and efi_disk for ovmf, in the same apply.",
			firmware(source), firmware(cs.After())))
	}
}
