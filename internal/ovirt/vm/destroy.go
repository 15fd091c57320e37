package vm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wait"
)

var errProtected = errors.New("it has delete protection, which the provider never lifts by itself. " +
	"Apply delete_protected = false first")

// mustDetachBeforeDestroy reports whether the disk must be detached before the VM is removed, so that the
// engine does not delete it.
func (d Disk) mustDetachBeforeDestroy() bool {
	return d.Presence == attached && !d.deletedWithVM() && !d.Shareable
}

// Disks implements [guest.Session].
func (m *Machine) Disks() []guest.Disk {
	var disks []guest.Disk
	for _, d := range disksWhere(m.private.Disks, func(d Disk) bool { return d.Presence != deleted }) {
		disk := guest.Disk{ID: d.ID, Name: d.String(), Size: d.Size, OnDestroy: effect.Detach}
		if d.deletedWithVM() {
			disk.OnDestroy = effect.DeleteData
		}
		disk.HasData = slices.Contains(m.dataDiskIDs, d.ID)
		disks = append(disks, disk)
	}
	for _, e := range m.private.Builder.effects() {
		disks = append(disks, guest.Disk{ID: e.ID, Name: e.Name, Size: e.Size, OnDestroy: e.Kind})
	}
	return disks
}

// PlanDestroy implements [guest.Planner]. It says why the VM's own disks are kept, if any are.
func (m *Machine) PlanDestroy(context.Context, bool) string {
	var sentences []string
	for _, d := range m.private.Disks {
		if d.Owned && d.Presence != deleted && !d.deletedWithVM() {
			sentence := fmt.Sprintf("Its own disk %q is not deleted, because %s.", d.Alias, d.whyKept())
			sentences = append(sentences, sentence)
		}
	}
	return strings.Join(sentences, " ")
}

// PrepareDestroy implements [guest.Applier].
func (m *Machine) PrepareDestroy(ctx context.Context, announced effect.List) error {
	if m.have.Settings.Bool(protectionName) {
		return errProtected
	}
	if m.have.power() == powerUnknown {
		return m.unreachable(ctx)
	}
	for i, d := range m.private.Disks {
		if !d.Owned || d.Presence == deleted {
			continue
		}
		// Only administrators can see who else uses the disk. Other logins rely on the engine's own refusal.
		if d.Presence == attached && m.observed.admin {
			var err error
			if d, err = m.checkUse(ctx, d); err != nil {
				return err
			}
		}
		planned := announced.Permits(effect.DeleteData, d.ID)
		if planned && !d.deletedWithVM() {
			guest.Warn(m.diags, keptNotice(m.want, d)...)
		}
		m.private.Disks[i].Owned = planned && d.deletedWithVM()
	}

	var err error
	m.blockingSnapshots, err = m.snapshotsHolding(ctx, disksWhere(m.private.Disks, Disk.mustDetachBeforeDestroy))
	return err
}

// Destroy implements [guest.Applier].
func (m *Machine) Destroy(ctx context.Context, gone bool) error {
	if err := m.deleteBuilder(ctx); err != nil {
		return fmt.Errorf("could not delete the temporary VM of its unfinished rebuild: %w", err)
	}
	for _, snapshot := range m.blockingSnapshots {
		// It would go with the VM anyway.
		allowed := effect.Allow(ctx, effect.Effect{Kind: effect.Delete, ID: snapshot.ID})
		if err := m.DeleteSnapshot(allowed, snapshot.ID); err != nil {
			return fmt.Errorf("could not delete its snapshot %s: %w", snapshot.Name, err)
		}
	}
	for _, d := range m.private.Disks {
		var err error
		switch {
		case d.mustDetachBeforeDestroy() && !gone:
			err = m.client.DetachDisk(ctx, m.id, d.ID)
		case d.deletedWithVM() && d.Presence == detached:
			err = m.deleteUnattachedDisk(ctx, d)
		}
		if err != nil {
			return fmt.Errorf("could not take care of disk %s: %w", d, err)
		}
	}
	if gone {
		// Whoever deleted the VM has already decided what happens to its attached disks.
		return nil
	}
	ctx = engine.TrackWrites(ctx)
	if err := m.client.Delete(ctx, api.RemoveVm(m.id).Call); err != nil {
		return err
	}
	deleting := disksWhere(m.private.Disks, func(d Disk) bool { return d.deletedWithVM() && d.Presence == attached })
	until := m.client.AfterWrite(ctx, "delete VM")
	for _, d := range deleting {
		if err := m.awaitDeletion(ctx, until, d); err != nil {
			return fmt.Errorf("the VM is gone, but not its disk %s: %w", d, err)
		}
		until = wait.Until // The engine deletes them side by side, so the others should be gone by now.
	}
	return nil
}

// deleteUnattachedDisk deletes a disk that the VM owns but that is not attached to it, unless another VM may be
// using it.
func (m *Machine) deleteUnattachedDisk(ctx context.Context, d Disk) error {
	if err := d.readDetached(ctx, m.client); err != nil {
		return engine.IgnoreNotFound(err)
	}
	if !d.deletedWithVM() {
		guest.Warn(m.diags, keptNotice(m.want, d)...)
		return nil
	}
	return m.client.DeleteDisk(ctx, d.ID)
}

// awaitDeletion waits until a disk is gone, so that its storage domain or template can be removed next. The VM
// disappears immediately, but its disks stay locked until they are wiped.
func (m *Machine) awaitDeletion(ctx context.Context, until wait.Poller, d Disk) error {
	return until(ctx, "it to be deleted", func(ctx context.Context) (bool, error) {
		disk, err := m.client.GetDisk(ctx, d.ID)
		switch {
		case err != nil:
			return true, engine.IgnoreNotFound(err)
		case disk.GetStatus() == api.DiskStatusLocked:
			return false, nil
		}
		return true, m.deleteUnattachedDisk(ctx, d)
	})
}
