package vm

import (
	"context"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The operations of this file run side by side, so they reach the record through note.

func (a Attachment) document() wire.Object {
	return wire.Object{"interface": a.Interface, "bootable": a.Bootable, "active": a.Active, "read_only": a.ReadOnly}
}

func (d Disk) image() wire.Object {
	return wire.Object{
		"alias": d.Alias, "provisioned_size": d.Size, "format": d.Format, "sparse": d.Sparse,
		"storage_domains": engine.OnDomain(d.Domain),
	}
}

// attachDisk also shapes a disk that was not known, and so could not be compared before.
func (m *Machine) attachDisk(ctx context.Context, d Disk, w DiskWish, known bool) error {
	if !known {
		image, err := m.client.WaitDisk(ctx, d.ID)
		if err != nil {
			return err
		}
		d.Lineage = Lineage{}
		d.readImage(image)
		if err := m.shapeDisk(ctx, d, w); err != nil {
			return err
		}
		// Should the answer below be lost, the next reading still knows its key.
		m.keepDisk(d, detached)
	}
	body := d.document()
	body.Set("disk.id", d.ID)
	_, err := m.client.AddAttachment(ctx, m.id, body)
	return err
}

// keepDisk records a key's new disk.
func (m *Machine) keepDisk(d Disk, where presence) {
	d.Presence = where
	m.note(func(rec *record) {
		rec.Disks = append(slices.DeleteFunc(rec.Disks, func(old Disk) bool { return old.Key == d.Key || old.ID == d.ID }), d)
	})
}

// shapeDisk renames, grows and moves a disk.
func (m *Machine) shapeDisk(ctx context.Context, d Disk, w DiskWish) error {
	change := wire.Object{}
	if w.Alias.differs(d.Alias) {
		change.Set("alias", w.Alias.Value)
	}
	if w.grows(d) {
		change.Set("provisioned_size", w.Size.Value)
	}
	if len(change) > 0 {
		if _, err := m.client.UpdateDisk(ctx, d.ID, change); err != nil {
			return err
		}
	}
	if w.moves(d) {
		return m.client.MoveDisk(ctx, d.ID, w.Domain.Value)
	}
	return nil
}

// changeAttachment makes its other changes while the disk is unplugged, if it is so before or after.
func (m *Machine) changeAttachment(ctx context.Context, d Disk, to Attachment) error {
	var updates []wire.Object
	if d.Active && !to.Active {
		updates = append(updates, wire.Object{"active": false})
	}
	if d.Interface != to.Interface || d.Bootable != to.Bootable || d.ReadOnly != to.ReadOnly {
		update := to.document()
		delete(update, "active")
		updates = append(updates, update)
	}
	if !d.Active && to.Active {
		updates = append(updates, wire.Object{"active": true})
	}
	for _, update := range updates {
		if err := m.client.UpdateAttachment(ctx, m.id, d.ID, update); err != nil {
			return err
		}
	}
	return nil
}

func (m *Machine) detachDisk(ctx context.Context, d Disk) error {
	if d.Presence == attached {
		if err := m.client.DetachDisk(ctx, m.id, d.ID); err != nil {
			return err
		}
	}
	m.forgetDisk(d)
	return nil
}

// deleteDisk only unplugs first, since a disk that is in a snapshot cannot be detached.
func (m *Machine) deleteDisk(ctx context.Context, d Disk) error {
	d, err := m.checkUse(ctx, d)
	if err != nil {
		return err
	}
	if d.whyKept() != "" {
		return m.detachInsteadOfDeleting(ctx, d)
	}
	if d.Active && m.have.alive() {
		if err := m.client.UpdateAttachment(ctx, m.id, d.ID, wire.Object{"active": false}); err != nil {
			return err
		}
	}
	if err := m.client.DeleteDisk(ctx, d.ID); err != nil {
		return err
	}
	m.forgetDisk(d)
	return nil
}

func (m *Machine) detachInsteadOfDeleting(ctx context.Context, d Disk) error {
	if err := m.detachDisk(ctx, d); err != nil {
		return fmt.Errorf("it is kept, because %s, and could not be detached: %w", d.whyKept(), err)
	}
	guest.Warn(m.diags, keptNotice(m.want, d)...)
	return nil
}

func (m *Machine) forgetDisk(d Disk) {
	m.note(func(rec *record) {
		rec.Disks = slices.DeleteFunc(rec.Disks, func(other Disk) bool { return other.ID == d.ID })
	})
}
