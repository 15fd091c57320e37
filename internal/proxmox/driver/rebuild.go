package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The engine makes a disk from an image only in a slot. So the new boot disk is made in a spare slot, where a
// running VM only queues it, and is detached at once. It then waits as an unused disk until the VM is down.

// spareSlots are tried in order. Those on SATA come first, because they are never hot-plugged.
var spareSlots = []string{"sata5", "sata4", "sata3", "sata2", "sata1", "sata0", "scsi30", "scsi29", "virtio15"}

// prepare makes the next boot disk, unless the VM has it already. If that fails, it leaves nothing behind.
func (r *rebuild) prepare(ctx context.Context, m *Machine) error {
	current, err := m.ReadGuest(ctx)
	switch {
	case err != nil:
		return err
	case r.next != "" && current.volumeIn(r.Slot) == r.next:
		return nil
	case current.volumeIn(r.Slot) != r.boot, r.next != "" && current.slotOf(r.next) == "":
		return guest.ChangedSincePlan("its boot disk")
	}
	// This comes first, so that a login which may not write tags fails before anything is copied.
	if current.noteOn(r.boot).Role != roleTrial {
		if err := m.putNotes(ctx, DiskNote{roleFormer, noteHash(r.boot), r.present}); err != nil {
			return fmt.Errorf("a rebuild keeps its records in the VM's tags: %w", err)
		}
	}
	if r.next == "" {
		err = r.makeDisk(ctx, m)
	}
	if err == nil && !r.returns() {
		err = m.putAside(m.allowMade(ctx), r.next)
	}
	if err != nil {
		ctx, cancel := guest.CleanupContext(ctx)
		defer cancel()
		_ = r.abandon(ctx, m) // The next plan finds what is left.
	}
	return err
}

// makeDisk copies the origin into a spare slot, and sets r.next.
func (r *rebuild) makeDisk(ctx context.Context, m *Machine) error {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	serial := current.serialFor(noteHash(r.Origin))
	made := func(g *Guest) string {
		slots := g.Keys(func(g *Guest, slot string) bool { return g.Text(slot, "serial") == serial })
		return g.volumeIn(append(slots, "")[0])
	}
	after := m.changes.After()
	free := slices.IndexFunc(spareSlots, func(slot string) bool {
		return !current.Has(slot) && !current.Live().Has(slot) && !after.Has(slot)
	})
	if free < 0 {
		return fmt.Errorf("that needs one of these slots to be free: %s", joinNames(spareSlots))
	}
	edit := &Edit{
		Key:    spareSlots[free],
		Set:    Props{"file": r.Storage + ":0", "format": r.Format, "serial": serial},
		Exists: func(g *Guest) bool { return made(g) != "" },
	}
	switch {
	case made(current) != "":
		// The copy that a killed run began has ended since the plan.
	case r.Image != "":
		err = m.Import(ctx, edit, r.Image)
	default:
		err = m.copyBootDiskOfSource(ctx, edit, r.BootDisk)
	}
	// Even a request that failed may have made the disk.
	cleanup, cancel := guest.CleanupContext(ctx)
	defer cancel()
	m.Invalidate()
	current, readErr := m.ReadGuest(cleanup)
	if readErr != nil {
		return errors.Join(err, readErr)
	}
	if r.next = made(current); r.next != "" {
		m.made = append(m.made, r.next)
	} else if err == nil {
		return guest.ChangedSincePlan(edit.Key)
	}
	return err
}

// Import fills the new disk of an edit from an image or a volume. An import that only root may ask for is
// never retried, because after a lost response the copy may still be running.
func (m *Machine) Import(ctx context.Context, edit *Edit, source string) error {
	if !engine.NeedsPath(source) {
		edit.Set["import-from"] = source
		return m.Write(ctx, edit)
	}
	if current, err := m.ReadGuest(ctx); err != nil || edit.Exists(current) {
		return err
	}
	drive := wire.Object{}
	for field, text := range edit.Set {
		if text != "" {
			drive[field] = text
		}
	}
	defer m.Invalidate()
	return m.Timeouts.Write.Run(ctx, func(ctx context.Context) error {
		return m.Client.ImportDisk(ctx, m.Node, m.ID, edit.Key, source, drive)
	})
}

// allowMade returns a context in which anything may be done to the volumes that this apply has made.
func (m *Machine) allowMade(ctx context.Context) context.Context {
	for _, volume := range m.made {
		ctx = effect.AllowOwn(ctx, volume)
	}
	return ctx
}

// putAside detaches a volume from the spare slot in which it was made, if it is still there.
func (m *Machine) putAside(ctx context.Context, volume string) error {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	for _, slot := range current.SlotsOf(volume) {
		if !current.IsBeingPrepared(slot) {
			continue
		}
		if err := m.putNotes(ctx, current.noteOn(volume)); err != nil {
			return err
		}
		return m.Write(ctx, &Edit{Key: slot, Remove: true})
	}
	return nil
}

// swap puts the next boot disk into the slot, whose options stay. The engine does that in one write of the
// VM's settings, so the VM has a boot disk whenever this ends.
func (r *rebuild) swap(ctx context.Context, m *Machine) error {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	if inSlot := current.volumeIn(r.Slot); inSlot != r.boot && inSlot != r.next || current.slotOf(r.next) == "" {
		return guest.ChangedSincePlan("its boot disk")
	}
	if !r.returns() {
		if err := m.putNotes(ctx, DiskNote{roleTrial, noteHash(r.next), noteHash(r.Origin)}); err != nil {
			return err
		}
	}
	if err := m.Write(ctx, bootEdit(r.Slot, r.next)); err != nil {
		return err
	}
	// The engine resizes only a disk that is attached.
	if err = m.Grow(ctx, r.Slot, r.Size); err == nil {
		return nil
	}
	ctx, cancel := guest.CleanupContext(m.allowMade(ctx))
	defer cancel()
	if m.Write(ctx, bootEdit(r.Slot, r.boot)) == nil {
		_ = r.abandon(ctx, m) // The next plan finds what is left.
	}
	return fmt.Errorf("the new one could not be grown: %w", err)
}

func bootEdit(slot, volume string) *Edit {
	return &Edit{Key: slot, Set: Props{"file": volume, "size": "", "format": ""}}
}

// abandon deletes the disks that the VM did not take into use, as far as this apply may.
func (r *rebuild) abandon(ctx context.Context, m *Machine) error {
	m.Invalidate()
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	ctx = m.allowMade(ctx)
	found := current.rebuildVolumes(r.Slot)
	mustStay := func(volume string) bool { return effect.Check(ctx, effect.DeleteData, volume) != nil }
	deleted := slices.DeleteFunc(slices.Clone(found.spare), mustStay)
	if err := m.discardVolumes(ctx, deleted...); err != nil || found.former != "" || len(deleted) < len(found.spare) {
		return err
	}
	return r.settleNotes(ctx, m)
}

// discardVolumes deletes volumes of a rebuild, and their notes. One that cannot be deleted becomes an ordinary
// unused disk, so that it does not stay in every plan.
func (m *Machine) discardVolumes(ctx context.Context, volumes ...string) error {
	for _, volume := range volumes {
		current, err := m.ReadGuest(ctx)
		if err != nil {
			return err
		}
		if current.noteOn(volume).Role == "" {
			continue // It is gone, or its name now belongs to another volume.
		}
		if err := m.putAside(ctx, volume); err != nil {
			return err
		}
		held, err := m.warnIfInSnapshot(ctx, volume)
		if err == nil && !held {
			err = m.deleteVolume(ctx, volume)
		}
		if err == nil {
			err = m.putNotes(ctx, DiskNote{Subject: noteHash(volume)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// settleNotes ends a rebuild. Only the boot disk keeps a note, and only if state may not know its origin.
func (r *rebuild) settleNotes(ctx context.Context, m *Machine) error {
	return m.writeHiddenTags(ctx, func(current *Guest) []string {
		notes := slices.DeleteFunc(slices.Clone(current.Notes), func(note DiskNote) bool { return note.Role != roleHelper })
		if note := current.noteOn(current.volumeIn(r.Slot)); note.Role != "" && note.Origin != noteHash(r.PriorOrigin) {
			notes = append(notes, DiskNote{roleBoot, note.Subject, note.Origin})
		}
		return current.hiddenTags(current.marks, notes)
	})
}
