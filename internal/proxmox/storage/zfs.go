package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// planZFSPool does not replace a pool when a create-only attribute is merely added or removed.
func planZFSPool(_ context.Context, _ *engine.Client, plan *generic.Planning) {
	plan.Replace = slices.DeleteFunc(plan.Replace, func(name string) bool {
		return name == "add_storage" || plan.Prior.Null(name) || plan.Planned.Null(name)
	})
}

func zfsDestroyEffects(values tfvalue.Object, _ wire.Object) effect.List {
	return effect.List{{Kind: effect.DeleteData, ID: values.String("name"), Name: "the ZFS pool with all its volumes"}}
}

type zfsPools struct {
	generic.Store
	client *engine.Client
}

// notImportedError is a pool that its node does not list, although its disks still belong to one.
type notImportedError struct{ device string }

func (e notImportedError) Error() string {
	return fmt.Sprintf("the node does not list the pool, but %s still holds ZFS data. "+
		"Import the pool on the node. If it was destroyed, wipe its disks to have it made again", e.device)
}

func (notImportedError) Unwrap() error { return generic.ErrUnreachable }

// explainMissing returns [generic.ErrNotFound] unless the pool's disks show that it is only not imported.
func (s zfsPools) explainMissing(ctx context.Context, values tfvalue.Object) error {
	disks, err := engine.List(ctx, s.client, api.GetNodeDisksList(values.String("node_name")))
	if err != nil {
		return err
	}
	for _, disk := range disks {
		for _, device := range values.Strings("devices") {
			isDevice := device == disk.GetDevpath() || device == disk.Extra.String("by_id_link")
			if isDevice && disk.GetUsed() == "ZFS" {
				return notImportedError{device}
			}
		}
	}
	return generic.ErrNotFound
}

// Read asks the listing first, since reading a missing pool only fails with an exit code.
func (s zfsPools) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	pools, err := s.List(ctx, req)
	if err != nil {
		return nil, err
	}
	name := req.Values.String("name")
	if !slices.ContainsFunc(pools, func(pool wire.Object) bool { return pool.String("name") == name }) {
		return nil, s.explainMissing(ctx, req.Values)
	}
	return s.Store.Read(ctx, req)
}

func (s zfsPools) Delete(ctx context.Context, req *generic.Request) error {
	if _, err := s.Read(ctx, req); errors.As(err, new(notImportedError)) {
		req.Diagnostics.AddWarning(
			fmt.Sprintf("ZFS pool %q only leaves the state", req.Values.String("name")),
			err.Error()+".",
		)
		return nil
	} else if err != nil {
		return err
	}
	req.Body = wire.Object{
		"cleanup-config": req.Values.Bool("cleanup_config"),
		"cleanup-disks":  req.Values.Bool("cleanup_disks"),
	}
	return s.Store.Delete(ctx, req)
}
