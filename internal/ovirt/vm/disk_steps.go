package vm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
)

const (
	interfaceVirtio     = string(api.DiskInterfaceVirtio)
	interfaceVirtioSCSI = string(api.DiskInterfaceVirtioScsi)
	formatCow           = string(api.DiskFormatCow)
	formatRaw           = string(api.DiskFormatRaw)
)

func entryPath(attribute, key string) string { return fmt.Sprintf("%s[%q]", attribute, key) }

func diskPath(key string) string { return entryPath("disks", key) }

// changedPaths lists the attributes of an entry for which changed is true.
func changedPaths(entry string, changed map[string]bool) []string {
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		if changed[name] {
			paths = append(paths, entry+"."+name)
		}
	}
	return paths
}

// plugCost returns the cost of plugging a disk into the running guest, or of unplugging it.
func plugCost(have VM, a Attachment) guest.Cost {
	if !a.Active || a.Interface == interfaceVirtio || a.Interface == interfaceVirtioSCSI && hasController(have) {
		return guest.Live
	}
	return guest.Offline
}

func hasController(have VM) bool {
	enabled := have.current("virtio_scsi_enabled")
	return !tfvalue.Known(enabled) || tfvalue.AsBool(enabled)
}

// dropsController reports whether the SCSI controller is being removed while it still has disks. Those disks
// must be changed first.
func dropsController(have VM, want Desired) bool {
	disables := want.Settings.Known("virtio_scsi_enabled") && !want.Settings.Bool("virtio_scsi_enabled")
	return disables && slices.ContainsFunc(have.Disks, func(d Disk) bool {
		return d.Presence == attached && d.Interface == interfaceVirtioSCSI
	})
}

// diskSteps returns the steps that create, attach and change the declared disks. The steps of one disk run in
// order, and different disks run concurrently.
func (b diskBinding) diskSteps(have VM, want Desired) steps {
	var all steps
	for _, key := range b.keys {
		if d, bound := b.disks[key]; !want.Disks[key].Ignored && (!bound || d.ID != b.rebuilt) {
			all = append(all, combineSequential(b.keySteps(key, have, want))...)
		}
	}
	const name = "change its disks"
	return append(combineConcurrent(name, guest.Live, all), combineConcurrent(name, guest.Offline, all)...)
}

// keySteps returns up to two steps for a key: one for the disk itself and one for its attachment.
func (b diskBinding) keySteps(key string, have VM, want Desired) steps {
	w := want.Disks[key]
	d, bound := b.disks[key]
	if b.losesBootFlag(d, want) {
		d.Bootable = false
	}
	var connect, update steps
	switch to := w.attachment(d.Attachment); {
	case !bound || d.Presence != attached:
		connect = steps{b.connectStep(key, have, want)}
	case to != d.Attachment:
		connect = steps{attachmentStep(d, to, have, key)}
	}
	otherBootDisk := slices.ContainsFunc(have.Disks, func(other Disk) bool {
		return other.Bootable && other.Active && other.ID != d.ID
	})
	if len(connect) > 0 && w.Bootable.Value && otherBootDisk {
		// The old boot disk can only give up its flag while the VM is down.
		connect[0].Cost = guest.Offline
	}
	if bound {
		update = updateDiskSteps(diskPath(key), d, w)
	}
	if d.ReadOnly && len(connect) > 0 && len(update) > 0 {
		// Only a writable disk can grow.
		update[0].Cost = connect[0].Cost
		return append(connect, update...)
	}
	return append(update, connect...)
}

// updateDiskSteps returns the step that renames, grows or moves an entry's disk, or nil if none is needed.
func updateDiskSteps(entry string, d Disk, w DiskSpec) steps {
	s := step{
		Name: "change " + entry,
		Attributes: changedPaths(entry, map[string]bool{
			"size": w.grows(d), "alias": w.Alias.differs(d.Alias), "storage_domain_id": w.moves(d),
		}),
		Run: func(ctx context.Context, m *Machine) error { return m.updateDisk(ctx, d, w) },
	}
	if w.moves(d) {
		s.Effects = effect.List{d.effect(effect.Migrate)}
	}
	if len(s.Attributes) == 0 {
		return nil
	}
	return steps{s}
}

func (w DiskSpec) grows(d Disk) bool { return d.Size > 0 && w.Size.Value > d.Size }

func (w DiskSpec) moves(d Disk) bool { return d.Domain != "" && w.Domain.differs(d.Domain) }

// attachmentStep returns the step that changes an attachment. While a disk is plugged into a running guest,
// the only possible change is to unplug it.
func attachmentStep(d Disk, to Attachment, have VM, key string) step {
	cost := guest.Offline
	switch {
	case !d.Active:
		cost = plugCost(have, to)
	case !to.Active:
		cost = plugCost(have, d.Attachment)
	}
	return step{
		Name: "change the attachment of " + diskPath(key),
		Attributes: changedPaths(diskPath(key), map[string]bool{
			"interface": to.Interface != d.Interface, "bootable": to.Bootable != d.Bootable,
			"active": to.Active != d.Active, "read_only": to.ReadOnly != d.ReadOnly,
		}),
		Cost: cost,
		Run:  func(ctx context.Context, m *Machine) error { return m.changeAttachment(ctx, d, to) },
	}
}

// connectStep returns the step that attaches a key's disk, creating it if necessary.
func (b diskBinding) connectStep(key string, have VM, want Desired) step {
	w := want.Disks[key]
	d := b.newDisk(key, have, want)
	s := step{Attributes: []string{diskPath(key)}, Cost: plugCost(have, d.Attachment)}
	if bound, ok := b.disks[key]; ok || w.DiskID.given() {
		d.ID = cmp.Or(bound.ID, w.DiskID.Value)
		s.Name = "attach " + diskPath(key)
		if bound.InUse && !bound.Shareable {
			s.Notices = want.notice(fmt.Sprintf("cannot get disk %q back while another VM has it", key),
				"Someone gave the disk %s to another VM. Detach it there, or remove %s.", bound, diskPath(key))
		}
		if !ok && w.DiskID.Set && w.Domain.Set {
			reason := "storage_domain_id, if the disk is elsewhere"
			s.Effects = effect.List{{Kind: effect.Migrate, ID: d.ID, Name: diskPath(key), Reason: reason}}
		}
		s.Run = func(ctx context.Context, m *Machine) error { return m.attachDisk(ctx, d, w, ok) }
		return s
	}
	s.Name = "make " + diskPath(key)
	s.Run = func(ctx context.Context, m *Machine) error { return m.createDisk(ctx, d, w) }
	previous := find(have.Disks, func(d Disk) bool { return d.Key == key && d.Presence == deleted })
	if previous != nil && !previous.Requested {
		s.Notices = want.notice(fmt.Sprintf("has lost disk %q, which is made again and will be empty", key),
			"The disk %s is gone from the engine. To get its data back, restore it "+
				"and attach it to the VM under the alias %q before you apply.", previous, d.Alias)
	}
	return s
}

// newDisk describes the disk to create or attach for a key. Values that the entry omits come from the key's
// previous disk, or else from the defaults.
func (b diskBinding) newDisk(key string, have VM, want Desired) Disk {
	w := want.Disks[key]
	d := Disk{Alias: want.defaultAlias(key), Format: formatCow, Sparse: true}
	d.Interface = defaultInterface(have, want)
	if boot := find(have.Disks, func(d Disk) bool { return d.Bootable }); boot != nil {
		d.Domain = want.Disks[b.keyOf(*boot)].Domain.or(boot.Domain)
	}
	previous := find(have.Disks, func(d Disk) bool { return d.Key == key && d.Presence != attached })
	switch {
	case previous == nil:
	case previous.Requested && previous.Presence == deleted:
		d.ID = previous.ID
		d.Requested = true
	default:
		d = *previous
		d.Format = have.PriorDisks[key].Format.or(d.Format)
		d.Sparse = have.PriorDisks[key].Sparse.or(d.Sparse)
		hasBootDisk := slices.ContainsFunc(have.Disks, func(d Disk) bool { return d.Bootable && d.Presence == attached })
		d.Bootable = d.Bootable && !hasBootDisk
	}
	d.Key = key
	d.Alias = w.Alias.or(d.Alias)
	d.Size = w.Size.or(d.Size)
	d.Domain = w.Domain.or(d.Domain)
	d.Format, d.Sparse = w.layout(d.Format, d.Sparse)
	d.Attachment = w.attachment(d.Attachment)
	return d
}

// layout applies the entry's format and sparse to the given defaults. If the entry sets only one of them, the
// other is chosen so that every kind of storage accepts the pair.
func (w DiskSpec) layout(format string, sparse bool) (string, bool) {
	switch {
	case w.Format.differs(format):
		sparse = w.Format.Value == formatCow
	case w.Sparse.differs(sparse) && !w.Sparse.Value:
		format = formatRaw
	}
	return w.Format.or(format), w.Sparse.or(sparse)
}

// defaultInterface returns virtio_scsi if the VM has that controller and keeps it, and otherwise virtio.
func defaultInterface(have VM, want Desired) string {
	enabled := want.next(have, "virtio_scsi_enabled")
	if !hasController(have) || tfvalue.Known(enabled) && !tfvalue.AsBool(enabled) {
		return interfaceVirtio
	}
	return interfaceVirtioSCSI
}
