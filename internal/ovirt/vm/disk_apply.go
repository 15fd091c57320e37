package vm

import (
	"context"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wait"
)

// The operations in this file run concurrently, so they must change the private state through
// [Machine.updatePrivate].

// image returns the body of the request that creates the disk.
func (d Disk) image() *api.Disk {
	return &api.Disk{
		ID:              new(d.ID),
		Alias:           new(d.Alias),
		ProvisionedSize: new(d.Size),
		Format:          new(api.DiskFormat(d.Format)),
		Sparse:          new(d.Sparse),
		StorageDomains:  engine.DomainList(d.Domain),
	}
}

// attachDisk attaches a disk. If the disk is not known, no step could compare it with its entry, so attachDisk
// first reads it and makes any changes that it needs.
func (m *Machine) attachDisk(ctx context.Context, d Disk, w DiskSpec, known bool) error {
	if !known {
		image, err := m.client.WaitForDisk(ctx, d.ID)
		if err != nil {
			return err
		}
		d.Provenance = Provenance{}
		d.readImage(image)
		if err := m.updateDisk(ctx, d, w); err != nil {
			return err
		}
		// If the response to the attachment is lost, the next read must still know the disk's key.
		m.saveDisk(d, detached)
	}
	body := d.settings()
	body.Active = new(d.Active)
	body.Disk = &api.Disk{ID: new(d.ID)}
	return m.client.AttachDisk(ctx, m.id, body)
}

// saveDisk saves a disk in the private state, replacing the previous disk of its key.
func (m *Machine) saveDisk(d Disk, where presence) {
	d.Presence = where
	m.updatePrivate(func(private *privateState) {
		isPrevious := func(old Disk) bool { return old.Key == d.Key || old.ID == d.ID }
		private.Disks = append(slices.DeleteFunc(private.Disks, isPrevious), d)
	})
}

// updateDisk renames, grows and moves a disk.
func (m *Machine) updateDisk(ctx context.Context, d Disk, w DiskSpec) error {
	change := &api.Disk{}
	if w.Alias.differs(d.Alias) {
		change.Alias = new(w.Alias.Value)
	}
	if w.grows(d) {
		change.ProvisionedSize = new(w.Size.Value)
	}
	if change.Alias != nil || change.ProvisionedSize != nil {
		if _, err := m.client.EditDisk(ctx, d.ID, change); err != nil {
			return err
		}
	}
	if w.moves(d) {
		return m.client.MoveDisk(ctx, d.ID, w.Domain.Value)
	}
	return nil
}

// changeAttachment updates an attachment. It unplugs first and plugs last, so that the other changes are made
// while the disk is unplugged whenever that is possible.
func (m *Machine) changeAttachment(ctx context.Context, d Disk, to Attachment) error {
	var updates []*api.DiskAttachment
	if d.Active && !to.Active {
		updates = append(updates, &api.DiskAttachment{Active: new(false)})
	}
	if d.Interface != to.Interface || d.Bootable != to.Bootable || d.ReadOnly != to.ReadOnly {
		updates = append(updates, to.settings())
	}
	if !d.Active && to.Active {
		updates = append(updates, &api.DiskAttachment{Active: new(true)})
	}
	for _, update := range updates {
		ctx := engine.TrackWrites(ctx)
		err := m.client.EditAttachment(ctx, m.id, d.ID, update)
		if err == nil && update.Active == nil {
			err = m.awaitAttachment(ctx, d, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// awaitAttachment waits until an attachment has its new settings. The engine changes them in the background, and
// shows a failure only in an event.
func (m *Machine) awaitAttachment(ctx context.Context, d Disk, to Attachment) error {
	jobEnded := false
	return wait.Until(ctx, "the attachment to change", func(ctx context.Context) (bool, error) {
		attachments, err := m.client.ListAttachments(ctx, m.id)
		changed := slices.ContainsFunc(attachments, func(a *api.DiskAttachment) bool {
			return a.GetID() == d.ID && string(a.GetInterface()) == to.Interface &&
				a.GetBootable() == to.Bootable && a.GetReadOnly() == to.ReadOnly
		})
		switch {
		case err != nil || changed:
			return changed, err
		case jobEnded:
			return false, m.client.JobError(ctx, "the attachment of disk %s stayed as it was", d)
		}
		jobEnded = !m.client.JobRunning(ctx)
		return false, nil
	})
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

// deleteDisk unplugs a disk and deletes it. It does not detach it, because a disk in a snapshot cannot be
// detached.
func (m *Machine) deleteDisk(ctx context.Context, d Disk) error {
	d, err := m.checkUse(ctx, d)
	if err != nil {
		return err
	}
	if d.whyKept() != "" {
		return m.detachInsteadOfDeleting(ctx, d)
	}
	if d.Active && m.have.hasGuest() {
		if err := m.client.EditAttachment(ctx, m.id, d.ID, &api.DiskAttachment{Active: new(false)}); err != nil {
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
	m.updatePrivate(func(private *privateState) {
		private.Disks = slices.DeleteFunc(private.Disks, func(other Disk) bool { return other.ID == d.ID })
	})
}

// settings returns the attachment as the engine takes it, without the flag that plugs it in.
func (a Attachment) settings() *api.DiskAttachment {
	return &api.DiskAttachment{
		Interface: new(api.DiskInterface(a.Interface)),
		Bootable:  new(a.Bootable),
		ReadOnly:  new(a.ReadOnly),
	}
}
