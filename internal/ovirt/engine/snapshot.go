package engine

import (
	"context"

	"github.com/virtform/virtform/internal/ovirt/api"
)

// CreateSnapshot takes a snapshot of all of a VM's disks, and waits until it is ready.
func (c *Client) CreateSnapshot(ctx context.Context, vmID, description string, memory bool) (*api.Snapshot, error) {
	ctx = TrackWrites(ctx)
	// The flag is always sent, since its default is refused for some VMs even while they are down.
	body := &api.Snapshot{Description: &description, PersistMemorystate: &memory}
	snapshot, err := Add(ctx, c, api.AddVmSnapshot(vmID, body), api.ListVmSnapshots(vmID))
	if err != nil {
		return nil, err
	}
	return Await(ctx, c, api.GetVmSnapshot(vmID, snapshot.GetID()), "the snapshot to be ready",
		func(snapshot *api.Snapshot) (bool, error) {
			return snapshot.GetSnapshotStatus() != api.SnapshotStatusLocked, nil
		})
}

// DeleteSnapshot deletes a snapshot, and waits until it is gone.
func (c *Client) DeleteSnapshot(ctx context.Context, vmID, id string) error {
	return c.Remove(ctx, api.RemoveVmSnapshot(vmID, id).Call, api.GetVmSnapshot(vmID, id).Call, "snapshot "+id)
}
