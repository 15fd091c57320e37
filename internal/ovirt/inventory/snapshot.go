package inventory

import (
	"context"
	"errors"
	"fmt"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// snapshotStore waits while the engine takes a snapshot, and while it merges a deleted one.
type snapshotStore struct {
	generic.Store
	client *engine.Client
}

func snapshotRemovalEffects(values tfvalue.Object, _ wire.Object) effect.List {
	name := fmt.Sprintf("snapshot %q", values.String("description"))
	return effect.List{{Kind: effect.DeleteData, ID: values.String("id"), Name: name}}
}

func isLocked(snapshot *api.Snapshot) bool {
	return snapshot.GetSnapshotStatus() == api.SnapshotStatusLocked
}

func (s snapshotStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	ctx = engine.TrackWrites(ctx)
	vmID := req.Values.String("vm_id")
	snapshot, err := engine.RetryOnVMStatus(ctx, s.client, vmID, func() (wire.Object, error) {
		return s.Store.Create(ctx, req)
	})
	if err != nil {
		return nil, err
	}
	read := api.GetVmSnapshot(vmID, snapshot.String("id"))
	isTaken := func(snapshot *api.Snapshot) (bool, error) { return !isLocked(snapshot), nil }
	_, err = engine.Await(ctx, s.client, read, "the snapshot to be taken", isTaken)
	if errors.Is(err, engine.ErrNotFound) {
		return nil, err
	}
	return snapshot, err
}

func (s snapshotStore) Delete(ctx context.Context, req *generic.Request) error {
	if _, err := s.client.WaitForStableVM(ctx, req.Values.String("vm_id")); err != nil {
		return err
	}
	ctx = engine.TrackWrites(ctx)
	if err := s.Store.Delete(ctx, req); err != nil {
		return err
	}
	jobEnded := false
	return wait.Until(ctx, "the snapshot to be merged", func(ctx context.Context) (bool, error) {
		document, err := s.Read(ctx, req)
		snapshot := rest.Decode[*api.Snapshot](document)
		switch {
		case err != nil:
			return true, engine.IgnoreNotFound(err)
		case jobEnded && !isLocked(snapshot):
			return false, s.client.JobError(ctx, "the snapshot was not deleted")
		}
		jobEnded = !isLocked(snapshot) && !s.client.JobRunning(ctx)
		return false, nil
	})
}
