package inventory

import (
	"context"
	"errors"
	"fmt"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// snapshotStore waits while the engine takes a snapshot, or merges it away.
type snapshotStore struct {
	generic.Store
	client *engine.Client
}

func snapshotRemovalEffects(values tfvalue.Object, _ wire.Object) effect.List {
	name := fmt.Sprintf("snapshot %q", values.String("description"))
	return effect.List{{Kind: effect.DeleteData, ID: values.String("id"), Name: name}}
}

func isLocked(snapshot wire.Object) bool { return snapshot.String("snapshot_status") == "locked" }

func (s snapshotStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	ctx, vmID := engine.Track(ctx), req.Values.String("vm_id")
	snapshot, err := s.client.RetryOnVMStatus(ctx, vmID, func() (wire.Object, error) { return s.Store.Create(ctx, req) })
	if err != nil {
		return nil, err
	}
	read := engine.Call{Op: req.Type.Read.ID, Args: []string{vmID, snapshot.String("id")}}
	_, err = s.client.Await(ctx, read, "the snapshot to be taken", func(snapshot wire.Object) (bool, error) { return !isLocked(snapshot), nil })
	if errors.Is(err, engine.ErrNotFound) {
		return nil, err
	}
	return snapshot, err
}

func (s snapshotStore) Delete(ctx context.Context, req *generic.Request) error {
	if _, err := s.client.SettleVM(ctx, req.Values.String("vm_id")); err != nil {
		return err
	}
	ctx = engine.Track(ctx)
	if err := s.Store.Delete(ctx, req); err != nil {
		return err
	}
	jobEnded := false
	return wait.Until(ctx, "the snapshot to be merged", func(ctx context.Context) (bool, error) {
		snapshot, err := s.Read(ctx, req)
		switch {
		case err != nil:
			return true, engine.IgnoreNotFound(err)
		case jobEnded && !isLocked(snapshot):
			return false, s.client.Failed(ctx, "the snapshot was not deleted")
		}
		jobEnded = !isLocked(snapshot) && !s.client.JobRunning(ctx)
		return false, nil
	})
}
