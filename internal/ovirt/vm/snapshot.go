package vm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

var errInPreview = errors.New("it is previewing a snapshot, which hides its newer disks and keeps its disks from " +
	"being changed. Commit or undo the preview first")

// Snapshots implements [guest.Snapshotter]. It includes the state that a preview has put aside.
func (m *Machine) Snapshots(ctx context.Context) ([]guest.Snapshot, error) {
	all, err := engine.List(ctx, m.client, api.ListVmSnapshots(m.id))
	var snapshots []guest.Snapshot
	for _, snapshot := range all {
		if kind := snapshot.GetSnapshotType(); kind != api.SnapshotTypeRegular && kind != api.SnapshotTypePreview {
			continue
		}
		snapshots = append(snapshots, guest.Snapshot{
			ID: snapshot.GetID(), Name: fmt.Sprintf("%q", snapshot.GetDescription()), Description: snapshot.GetDescription(),
			Disks: func(ctx context.Context) ([]string, error) {
				disks, err := m.client.List(ctx, api.ListVmSnapshotDisks(m.id, snapshot.GetID()).Call)
				return distinctValues(disks, "id"), err
			},
		})
	}
	return snapshots, err
}

// TakeSnapshot implements [guest.Snapshotter]. The snapshot holds all disks that it can, since restoring it
// would destroy one that was left out.
func (m *Machine) TakeSnapshot(ctx context.Context, _, description string) error {
	m.mayHaveChanged = true
	_, err := m.client.CreateSnapshot(ctx, m.id, description, false)
	return err
}

// DeleteSnapshot implements [guest.Snapshotter].
func (m *Machine) DeleteSnapshot(ctx context.Context, id string) error {
	m.mayHaveChanged = true
	return m.client.DeleteSnapshot(ctx, m.id, id)
}

// inSnapshots reports whether a snapshot of the VM holds the disk. Shareable disks and direct LUNs are left out.
func (d Disk) inSnapshots() bool { return d.Presence == attached && !d.Shareable && d.Domain != "" }

// snapshotsHolding returns the snapshots that hold any of the disks, which keeps them from being detached.
// It fails if one of them is someone else's.
func (m *Machine) snapshotsHolding(ctx context.Context, disks []Disk) (own []guest.Snapshot, err error) {
	if len(disks) == 0 {
		return nil, nil
	}
	snapshots, err := m.Snapshots(ctx)
	for _, snapshot := range snapshots {
		ids, err := snapshot.Disks(ctx)
		switch held := disksWhere(disks, func(d Disk) bool { return slices.Contains(ids, d.ID) }); {
		case err != nil:
			return nil, err
		case len(held) == 0:
		case snapshot.IsFromRestartOf(m.id):
			own = append(own, snapshot)
		default:
			return nil, fmt.Errorf("the disk %s must outlive it, and cannot be detached while it is in the snapshot %s. "+
				"Delete that snapshot first", listDisks(held), snapshot.Name)
		}
	}
	return own, err
}

// checkNotInPreview fails if the VM previews a snapshot, and the apply would replace a disk that the preview only
// hides, rebuild the VM or take a snapshot. Whether to keep the previewed state is not the provider's decision.
func (m *Machine) checkNotInPreview(ctx context.Context, have VM, want Desired, restarts bool) error {
	lacksDisk := slices.ContainsFunc(have.Disks, func(d Disk) bool { return d.Presence != attached })
	takesSnapshot := restarts && want.Settings.Int(guest.SnapshotsAttribute) > 0
	if !lacksDisk && !takesSnapshot && !want.Origin.differs(have.Settings.String(originName)) {
		return nil
	}
	snapshots, err := engine.List(ctx, m.client, api.ListVmSnapshots(m.id))
	if slices.ContainsFunc(snapshots, func(s *api.Snapshot) bool {
		return s.GetSnapshotStatus() == api.SnapshotStatusInPreview
	}) {
		return errInPreview
	}
	return err
}

// checkSnapshots warns of a preview that will make the apply fail, and of disks that a snapshot will not hold.
func (m *Machine) checkSnapshots(ctx context.Context, restarts bool) {
	p := m.plan
	if err := m.checkNotInPreview(ctx, p.have, p.want, restarts); errors.Is(err, errInPreview) {
		guest.Warn(p.diags, p.want.notice("cannot be updated now", "The apply will fail, because %v.", err)...)
	}
	left := disksWhere(p.have.Disks, func(d Disk) bool { return d.Presence == attached && !d.inSnapshots() })
	if restarts && p.planned.Int(guest.SnapshotsAttribute) > 0 && len(left) > 0 {
		guest.Warn(p.diags, p.want.notice("has disks that its snapshot will not hold",
			"The engine leaves shareable disks and direct LUNs out: %s.", listDisks(left))...)
	}
}
