package vm

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
)

// removalSteps returns the steps that remove the disks that are leaving, and that clear the boot flag of a
// disk that is no longer the boot disk.
func (b diskBinding) removalSteps(have VM, want Desired) steps {
	var all steps
	for _, d := range have.Disks {
		switch {
		case b.isRemoved(d, want):
			all = append(all, b.removal(d, have, want)...)
		case b.losesBootFlag(d, want):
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

// losesBootFlag reports whether the boot disk stays attached while another disk becomes the boot disk.
func (b diskBinding) losesBootFlag(d Disk, want Desired) bool {
	if !d.Bootable || d.Presence != attached || b.isRemoved(d, want) {
		return false
	}
	return slices.ContainsFunc(b.keys, func(key string) bool {
		return key != b.keyOf(d) && want.Disks[key].Bootable.Value
	})
}

// removal returns the steps that take a disk off the VM. If the change may be rolled back, a disk that is to be
// deleted is only unplugged until the guest is ready.
func (b diskBinding) removal(d Disk, have VM, want Desired) steps {
	s := b.removalStep(d, have, want)
	if len(s.Effects.OfKind(effect.Detach)) > 0 && d.inSnapshots() && d.Key != "" && !s.Effects[0].Possible {
		s.NotInSnapshot = []string{d.ID}
	}
	// An undeclared disk leaves before the restart's snapshot, which would keep it from being detached.
	s.Prepares = d.Key == "" && s.Cost == guest.Live && want.Restarts && want.Settings.Int(guest.SnapshotsAttribute) > 0
	if !want.RollsBack || len(s.Effects.OfKind(effect.DeleteData)) == 0 {
		return steps{s}
	}
	unplugged := d
	unplugged.Active = false
	unplug := attachmentStep(d, unplugged.Attachment, have, d.Key)
	unplug.Attributes = s.Attributes
	s.Cost, s.AfterReady = guest.Live, true
	s.Run = func(ctx context.Context, m *Machine) error { return m.deleteDisk(ctx, unplugged) }
	if !d.Active {
		return steps{s}
	}
	return steps{unplug, s}
}

// removalStep returns the step that detaches, deletes or forgets a disk that is leaving.
func (b diskBinding) removalStep(d Disk, have VM, want Desired) step {
	_, keyStays := want.Disks[d.Key]
	undecided := b.undecided(want)
	will := "will"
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
	deleting := d.Key != "" && have.PriorDisks[d.Key].DeleteOnRemove && !keyStays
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
		s.Name = "forget disk " + d.String()
		s.Effects = nil
		s.Notices[0].Summary = fmt.Sprintf("%s forgets the detached disk %q", want.label(), d.Alias)
	}
	if deleting && d.whyKept() != "" {
		s.Notices = append(s.Notices, keptNotice(want, d)...)
		s.Run = func(ctx context.Context, m *Machine) error { return m.detachInsteadOfDeleting(ctx, d) }
	}
	if undecided != "" && len(s.Effects) > 0 {
		s.Effects[0].Possible = true
		s.Effects[0].Reason = undecided
	}
	for _, key := range b.keysNeedingNewDisk(want) {
		if _, known := have.PriorDisks[key]; !known && d.Key != "" && !keyStays {
			summary := fmt.Sprintf("drops disk %q and adds %q, which is no rename", d.Key, key)
			s.Notices = append(s.Notices, want.notice(summary,
				"%s will be a new, empty disk. To make this a rename and keep the data, set alias = %q in it.",
				diskPath(key), d.Alias)...)
		}
	}
	return s
}

// describeDetached explains what happens to a disk that leaves the VM. A disk that the VM does not own may
// belong to another resource, which the same plan may delete.
func describeDetached(d Disk) string {
	text := fmt.Sprintf("The disk %s keeps its data and stays on storage domain %s", d, d.Domain)
	if !d.Owned {
		return text + ", unless a resource of its own is destroyed or replaced too."
	}
	return text + ". Destroying the VM will not delete it."
}
