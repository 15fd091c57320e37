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
)

const (
	interfaceVirtio     = "virtio"
	interfaceVirtioSCSI = "virtio_scsi"
	formatCow           = "cow"
	formatRaw           = "raw"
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

// plugCost is the cost of plugging a disk into the running guest, or out of it.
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

// dropsController reports whether the SCSI controller is to go, which it can only after its disks.
func dropsController(have VM, want Wish) bool {
	return want.Settings.Known("virtio_scsi_enabled") && !want.Settings.Bool("virtio_scsi_enabled") &&
		slices.ContainsFunc(have.Disks, func(d Disk) bool { return d.Presence == attached && d.Interface == interfaceVirtioSCSI })
}

// releaseSteps takes off the disks that leave, and the boot flag off one that must give it up.
func (b binding) releaseSteps(have VM, want Wish) steps {
	var all steps
	for _, d := range have.Disks {
		switch {
		case b.leaving(d, want):
			all = append(all, b.release(d, have, want))
		case b.demoted(d, want):
			to := d.Attachment
			to.Bootable = false
			all = append(all, attachmentStep(d, to, have, cmp.Or(b.keyOf(d), d.Alias)))
		case d.Key != "" && d.Presence == attached && want.Disks != nil && b.keyOf(d) == "":
			all = append(all, step{Notices: want.notice(fmt.Sprintf("keeps its boot disk %q", d.Alias),
				"Removing %s only forgets it: the disk %s stays attached.", diskPath(d.Key), d)})
		}
	}
	return all
}

// demoted reports whether a disk stays, but another is to be the boot disk.
func (b binding) demoted(d Disk, want Wish) bool {
	return d.Bootable && d.Presence == attached && !b.leaving(d, want) && slices.ContainsFunc(b.keys, func(key string) bool {
		return key != b.keyOf(d) && want.Disks[key].Bootable.Value
	})
}

func (b binding) release(d Disk, have VM, want Wish) step {
	_, keyStays := want.Disks[d.Key]
	undecided, will := b.undecided(want), "will"
	if undecided != "" {
		will = "may"
	}
	s := step{
		Name:       "detach disk " + d.String(),
		Attributes: []string{diskPath(cmp.Or(d.Key, unmanagedPrefix+d.ID))},
		Cost:       plugCost(have, d.Attachment),
		Notices:    want.notice(fmt.Sprintf("%s detach disk %q", will, d.Alias), "%s", describeDetached(d)),
		Effects:    effect.List{d.effect(effect.Detach)},
		Run:        func(ctx context.Context, m *Machine) error { return m.detachDisk(ctx, d) },
	}
	if keyStays || d.Displaced {
		s.Attributes = []string{"disks"} // Its key goes to another disk, before the steps run.
	}
	deleting := d.Key != "" && have.Formerly[d.Key].DeleteOnRemove && !keyStays
	switch {
	case d.Bootable && d.Active:
		s.Cost = guest.Offline
	case d.Key == "" && !d.Displaced:
		s.Notices[0].Detail += " It is not in disks: declare it by disk_id, or set keep_unmanaged_devices = true, " +
			"to leave it attached."
	case deleting && d.whyKept() == "":
		s.Name = "delete disk " + d.String()
		s.Notices = want.notice(fmt.Sprintf("%s delete disk %q", will, d.Alias),
			"The disk %s and its data are destroyed, as delete_on_remove asks.", d)
		s.Effects = effect.List{d.effect(effect.DeleteData)}
		s.Run = func(ctx context.Context, m *Machine) error { return m.deleteDisk(ctx, d) }
	case d.Presence == detached:
		s.Name, s.Effects = "forget disk "+d.String(), nil
		s.Notices[0].Summary = fmt.Sprintf("%s forgets the detached disk %q", want.title(), d.Alias)
	}
	if deleting && d.whyKept() != "" {
		s.Notices = append(s.Notices, keptNotice(want, d)...)
		s.Run = func(ctx context.Context, m *Machine) error { return m.detachInsteadOfDeleting(ctx, d) }
	}
	if undecided != "" && len(s.Effects) > 0 {
		s.Effects[0].Possible, s.Effects[0].Reason = true, undecided
	}
	for _, key := range b.making(want) {
		if _, known := have.Formerly[key]; !known && d.Key != "" && !keyStays {
			s.Notices = append(s.Notices, want.notice(fmt.Sprintf("drops disk %q and adds %q, which is no rename", d.Key, key),
				"%s will be a new, empty disk. To make this a rename and keep the data, set alias = %q in it.", diskPath(key), d.Alias)...)
		}
	}
	return s
}

// describeDetached says what becomes of a disk that leaves the VM. One that the VM does not own may
// be another resource's, and this plan may delete that one.
func describeDetached(d Disk) string {
	text := fmt.Sprintf("The disk %s keeps its data and stays on storage domain %s", d, d.Domain)
	if !d.Owned {
		return text + ", unless a resource of its own is destroyed or replaced too."
	}
	return text + ". Destroying the VM will not delete it."
}

// diskSteps brings the declared disks about. The steps of one disk follow each
// other, and those of different disks run side by side.
func (b binding) diskSteps(have VM, want Wish) steps {
	var all steps
	for _, key := range b.keys {
		if !want.Disks[key].Frozen {
			all = append(all, inSequence(b.keySteps(key, have, want))...)
		}
	}
	return append(together("change its disks", guest.Live, all), together("change its disks", guest.Offline, all)...)
}

func (b binding) keySteps(key string, have VM, want Wish) steps {
	w := want.Disks[key]
	d, bound := b.disks[key]
	if b.demoted(d, want) {
		d.Bootable = false
	}
	var connect, shape steps
	switch to := w.attachment(d.Attachment); {
	case !bound || d.Presence != attached:
		connect = steps{b.connectStep(key, have, want)}
	case to != d.Attachment:
		connect = steps{attachmentStep(d, to, have, key)}
	}
	if len(connect) > 0 && w.Bootable.Value && slices.ContainsFunc(have.Disks, func(other Disk) bool {
		return other.Bootable && other.Active && other.ID != d.ID
	}) {
		// It waits for the old boot disk to give the flag up.
		connect[0].Cost = guest.Offline
	}
	if bound {
		shape = shapeSteps(diskPath(key), d, w)
	}
	if d.ReadOnly && len(connect) > 0 && len(shape) > 0 {
		// Only a writable disk can grow.
		shape[0].Cost = connect[0].Cost
		return append(connect, shape...)
	}
	return append(shape, connect...)
}

// shapeSteps renames, grows and moves the disk of an entry, if it needs any of that.
func shapeSteps(entry string, d Disk, w DiskWish) steps {
	s := step{
		Name: "change " + entry,
		Attributes: changedPaths(entry, map[string]bool{
			"size": w.grows(d), "alias": w.Alias.differs(d.Alias), "storage_domain_id": w.moves(d),
		}),
		Run: func(ctx context.Context, m *Machine) error { return m.shapeDisk(ctx, d, w) },
	}
	if w.moves(d) {
		s.Effects = effect.List{d.effect(effect.Migrate)}
	}
	if len(s.Attributes) == 0 {
		return nil
	}
	return steps{s}
}

func (w DiskWish) grows(d Disk) bool { return d.Size > 0 && w.Size.Value > d.Size }

func (w DiskWish) moves(d Disk) bool { return d.Domain != "" && w.Domain.differs(d.Domain) }

// attachmentStep changes how an attached disk is connected. Only plugging and
// unplugging are possible while it stays plugged into a running guest.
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

// connectStep attaches a key's disk, or makes one.
func (b binding) connectStep(key string, have VM, want Wish) step {
	w := want.Disks[key]
	d := b.draft(key, have, want)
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
	s.Run = func(ctx context.Context, m *Machine) error { return m.makeDisk(ctx, d, w) }
	former := find(have.Disks, func(d Disk) bool { return d.Key == key && d.Presence == deleted })
	if former != nil && !former.Requested {
		s.Notices = want.notice(fmt.Sprintf("has lost disk %q, which is made again and will be empty", key),
			"The disk %s is gone from the engine. To get its data back, restore it and attach it to the VM under the alias %q before you apply.", former, d.Alias)
	}
	return s
}

// draft describes the disk that a key is to get. What the entry omits is as it
// was for the key's last disk, or else a default.
func (b binding) draft(key string, have VM, want Wish) Disk {
	w := want.Disks[key]
	d := Disk{Alias: want.defaultAlias(key), Format: formatCow, Sparse: true, Attachment: Attachment{Interface: interfaceVirtioSCSI}}
	if controller := want.next(have, "virtio_scsi_enabled"); !hasController(have) || tfvalue.Known(controller) && !tfvalue.AsBool(controller) {
		d.Interface = interfaceVirtio
	}
	if boot := find(have.Disks, func(d Disk) bool { return d.Bootable }); boot != nil {
		d.Domain = want.Disks[b.keyOf(*boot)].Domain.or(boot.Domain)
	}
	former := find(have.Disks, func(d Disk) bool { return d.Key == key && d.Presence != attached })
	if former != nil && former.Requested && former.Presence == deleted {
		d.ID, d.Requested = former.ID, true
	} else if former != nil {
		d = *former
		d.Format, d.Sparse = have.Formerly[key].Format.or(d.Format), have.Formerly[key].Sparse.or(d.Sparse)
		d.Bootable = d.Bootable && !slices.ContainsFunc(have.Disks, func(d Disk) bool { return d.Bootable && d.Presence == attached })
	}
	d.Format, d.Sparse = w.layout(d.Format, d.Sparse)
	d.Key, d.Alias, d.Size, d.Domain = key, w.Alias.or(d.Alias), w.Size.or(d.Size), w.Domain.or(d.Domain)
	d.Attachment = w.attachment(d.Attachment)
	return d
}

// layout completes format and sparse to a pair that every kind of storage takes.
func (w DiskWish) layout(format string, sparse bool) (string, bool) {
	switch {
	case w.Format.differs(format):
		sparse = w.Format.Value == formatCow
	case w.Sparse.differs(sparse) && !w.Sparse.Value:
		format = formatRaw
	}
	return w.Format.or(format), w.Sparse.or(sparse)
}
