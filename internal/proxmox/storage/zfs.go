package storage

import (
	"context"
	"slices"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/wire"
)

// planZFSPool spares the pool when the configuration only starts or stops
// spelling out how it was made.
func planZFSPool(_ context.Context, _ *engine.Client, plan *generic.Planning) {
	plan.Replace = slices.DeleteFunc(plan.Replace, func(name string) bool {
		return name == "add_storage" || plan.Prior.Null(name) || plan.Planned.Null(name)
	})
}

type zfsPools struct{ generic.Store }

// Read asks the listing first, since reading a missing pool only fails with an exit code.
func (s zfsPools) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	pools, err := s.List(ctx, req)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(pools, func(pool wire.Object) bool { return pool.String("name") == req.Values.String("name") }) {
		return nil, generic.ErrNotFound
	}
	return s.Store.Read(ctx, req)
}

func (s zfsPools) Delete(ctx context.Context, req *generic.Request) error {
	if _, err := s.Read(ctx, req); err != nil {
		return err
	}
	req.Body = wire.Object{"cleanup-config": req.Values.Bool("cleanup_config"), "cleanup-disks": req.Values.Bool("cleanup_disks")}
	return s.Store.Delete(ctx, req)
}
