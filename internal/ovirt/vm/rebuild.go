package vm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
)

// A rebuild marks the boot disk as the fallback, attaches a new disk unplugged, swaps the two while the VM is down,
// and deletes the fallback once the guest is ready. Both stay attached throughout, so that one read of the VM shows
// how far it got.

const originName = "template_id"

// rebuild is what has to happen to a VM's boot disk. The zero value is nothing.
type rebuild struct {
	// from and to are the templates of the present and of the wanted boot disk.
	from, to string
	// boot is the present boot disk, and key its key in disks, if it has one.
	boot Disk
	key  string
	// target is the wanted boot disk. It is nil if that has yet to be made.
	target *Disk
	// spec is what the target must be like.
	spec DiskSpec
	// swaps is true if the target has to be put in place.
	swaps bool
	// obstacle says why the VM cannot get another boot disk, or is "".
	obstacle string
}

func (b diskBinding) rebuild(have VM, want Desired) rebuild {
	r := rebuild{from: have.Settings.String(originName)}
	r.to = want.Origin.or(r.from)
	boot := findBootDisk(have.Disks)
	if boot == nil {
		r.obstacle = "It has no boot disk that a new one could take the place of. If it has lost one, apply without " +
			"this change first."
		return r
	}
	r.boot, r.key, r.target = *boot, b.keyOf(*boot), boot
	w := want.Disks[r.key]
	r.spec = b.bootSpec(*boot, have, want)
	staysBootDisk := w.Bootable.or(true) && w.Active.or(true) && !b.losesBootFlag(*boot, want) && !b.isRemoved(*boot, want)
	switch {
	case w.DiskID.given() || !boot.Owned || boot.Shareable || boot.Domain == "":
		r.obstacle = fmt.Sprintf("Its boot disk %s is not its own, so a rebuild may not delete it.", boot)
	case !staysBootDisk:
		r.obstacle = fmt.Sprintf("The same plan takes its boot disk %s out of use. Apply that change first.", boot)
	}
	if r.to != r.from {
		r.target = find(have.Spares, func(d Disk) bool { return d.Mark.Origin == r.to })
	}
	canBoot := boot.Bootable && boot.Active
	halfSwapped := have.isRebuilding() && !canBoot || boot.Mark.Fresh && !boot.Bootable
	r.swaps = r.obstacle == "" && !want.Origin.Unknown && (r.target != boot || halfSwapped)
	return r
}

func (v VM) isRebuilding() bool { return findFallback(slices.Concat(v.Disks, v.Spares)) != nil }

// bootSpec describes the next boot disk. But for its size, what is not declared is as on the present one.
func (b diskBinding) bootSpec(boot Disk, have VM, want Desired) DiskSpec {
	key := b.keyOf(boot)
	w := want.Disks[key]
	if block, d := overridden(have.Disks, want.Settings[overrideBlock]); d.ID == boot.ID && key == "" {
		w = overrideSpec(block)
	}
	before := have.PriorDisks[key] // After a snapshot, only state knows the format.
	format, sparse := before.Format.or(boot.Format), before.Sparse.or(boot.Sparse)
	if w.moves(boot) && sparse {
		format = formatCow // The other domain may be block storage, where only cow can be sparse.
	}
	format, sparse = w.layout(format, sparse)
	return DiskSpec{
		Alias: some(w.Alias.or(boot.Alias)), Domain: some(w.Domain.or(boot.Domain)), Size: w.Size,
		Format: some(format), Sparse: some(sparse), Interface: w.Interface, ReadOnly: w.ReadOnly,
	}
}

// preparationSteps returns the steps that clear away an earlier run's builder, and get the target ready.
func (r rebuild) preparationSteps(have VM, want Desired) steps {
	attributes := []string{originName}
	var all steps
	if have.Builder != nil {
		all = steps{{
			Name: "delete the temporary VM of an unfinished rebuild", Attributes: attributes,
			Prepares: r.swaps, Effects: have.Builder.effects(),
			Notices: want.notice("will clear away the temporary VM of an unfinished rebuild",
				"An earlier apply left the VM %s, which holds only copies of a template's disks.", have.Builder.ID),
			Run: func(ctx context.Context, m *Machine) error { return m.deleteBuilder(ctx) },
		}}
	}
	switch {
	case r.to != r.from && r.obstacle != "":
		refuse := func(context.Context, *Machine) error { return errors.New(r.obstacle) }
		return append(all, step{Name: "rebuild it", Attributes: attributes, Run: refuse})
	case !r.swaps:
		return all
	case r.target == nil:
		return append(all, step{
			Name: "make its new boot disk from template " + r.to, Attributes: attributes, Prepares: true,
			Run: func(ctx context.Context, m *Machine) error { return m.prepareBootDisk(ctx, r) },
		})
	}
	for _, s := range updateDiskSteps("its next boot disk", *r.target, r.spec) {
		s.Attributes, s.Prepares = attributes, true
		all = append(all, s)
	}
	return all
}

// swapSteps returns the step that puts the target in place, and the one that deletes the other boot disks.
func (r rebuild) swapSteps(have VM, want Desired) steps {
	var all steps
	swap := step{Name: "swap its boot disk", Attributes: []string{originName}}
	if r.obstacle == "" && (r.target == nil || want.Origin.Unknown) {
		// The engine refuses to detach such a disk. It would delete it, but the snapshot could then not boot.
		swap.NotInSnapshot = []string{r.boot.ID}
	}
	if r.swaps {
		swap.Cost = guest.Offline
		swap.Run = func(ctx context.Context, m *Machine) error { return m.swapBootDisk(ctx, r.to, r.spec) }
	}
	if r.swaps || len(swap.NotInSnapshot) > 0 {
		all = steps{swap}
	}
	if want.Origin.Unknown || !r.swaps && !have.isRebuilding() {
		return all
	}
	finish := step{
		Name: "delete the boot disk that it no longer needs", Attributes: []string{originName},
		// A VM that is on its last good disk needs nothing for a rollback.
		AfterReady: r.swaps || !r.boot.Mark.Fallback,
		Run:        func(ctx context.Context, m *Machine) error { return m.finishRebuild(ctx) },
	}
	for _, d := range r.discarded(have) {
		finish.Effects = append(finish.Effects, d.effect(effect.DeleteData))
		if d.Spare {
			finish.Notices = append(finish.Notices, want.notice("will delete the spare boot disk "+d.String(),
				"An unfinished rebuild left it. It came from template %s.", d.Mark.Origin)...)
		}
	}
	return append(all, finish)
}

// discarded lists the boot disks other than the target.
func (r rebuild) discarded(have VM) []Disk {
	disks := have.Spares
	if r.swaps {
		disks = append([]Disk{r.boot}, disks...)
	}
	return disksWhere(disks, func(d Disk) bool { return r.target == nil || d.ID != r.target.ID })
}

// swapBootDisk makes the stopped VM boot from its disk of this origin. If it cannot, it puts the other one back.
func (m *Machine) swapBootDisk(ctx context.Context, origin string, spec DiskSpec) error {
	if err := m.reload(ctx); err != nil {
		return err
	}
	boot := findBootDisk(m.private.Disks)
	target := find(m.private.Disks, func(d Disk) bool {
		return d.Mark.Origin == origin && (d.Spare || boot != nil && d.ID == boot.ID)
	})
	if boot == nil || target == nil {
		return guest.ChangedSincePlan("its boot disk")
	}
	before, to := *boot, boot.Attachment
	if target.Mark.Fallback {
		to = target.Attachment
	}
	err := m.bootFrom(ctx, target.ID, spec.attachment(to))
	if err == nil {
		return nil
	}
	ctx, cancel := guest.CleanupContext(ctx)
	defer cancel()
	// The engine may still be at work on the change that failed.
	_, waitErr := m.client.WaitForDisk(ctx, target.ID)
	if waitErr != nil || m.reload(ctx) != nil || m.bootFrom(ctx, before.ID, before.Attachment) != nil {
		return fmt.Errorf("%w, and %w", err, guest.ErrMustStayDown)
	}
	return err
}

// bootFrom makes a disk the plugged boot disk, unplugs those that it competes with, and reads the VM again.
func (m *Machine) bootFrom(ctx context.Context, id string, to Attachment) error {
	boot, target := findBootDisk(m.private.Disks), findDisk(m.private.Disks, id)
	if boot == nil || target == nil {
		return guest.ChangedSincePlan("its boot disk")
	}
	competes := func(d Disk) bool { return d.ID != id && (d.Spare || d.ID == boot.ID) }
	for _, d := range disksWhere(m.private.Disks, competes) {
		unused := d.Attachment
		unused.Bootable, unused.Active = false, false
		if err := m.changeAttachment(ctx, d, unused); err != nil {
			return err
		}
	}
	to.Bootable, to.Active = true, true
	if err := m.changeAttachment(ctx, *target, to); err != nil {
		return err
	}
	return m.reload(ctx)
}

// finishRebuild deletes the spare boot disks. The fallback goes last, since the others are known by it.
func (m *Machine) finishRebuild(ctx context.Context) error {
	ctx = m.allowMade(ctx)
	for _, isFallback := range []bool{false, true} {
		for _, d := range disksWhere(m.private.Disks, func(d Disk) bool { return d.Spare && d.Mark.Fallback == isFallback }) {
			if err := m.deleteDisk(ctx, d); err != nil {
				return fmt.Errorf("disk %s: %w", d, err)
			}
		}
	}
	return m.releaseFallback(ctx)
}

// releaseFallback ends a rebuild after which the VM keeps its former boot disk.
func (m *Machine) releaseFallback(ctx context.Context) error {
	fallback := findFallback(m.private.Disks)
	if fallback == nil || m.private.Builder != nil {
		return nil
	}
	return m.markDisk(ctx, fallback.ID, bootMark{Origin: fallback.Mark.Origin, Fresh: fallback.Mark.Fresh})
}
