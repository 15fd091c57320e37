package inventory

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/wire"
)

const poolSize = "size"

// pools makes a pool's size a minimum. Growth by hand cannot be undone, and a
// plan that failed for it would block destroy too.
type pools struct{ generic.Store }

func (s pools) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	pool, err := s.Store.Read(ctx, req)
	if err == nil && req.Values.Known(poolSize) {
		pool.Set(poolSize, min(pool.Int(poolSize), req.Values.Int(poolSize)))
	}
	return pool, err
}

func (s pools) Update(ctx context.Context, req *generic.Request) error {
	pool, err := s.Store.Read(ctx, req)
	if err != nil {
		return err
	}
	if req.Body.Int(poolSize) <= pool.Int(poolSize) {
		req.Take(poolSize)
	}
	if req.Empty() {
		return nil
	}
	return s.Store.Update(ctx, req)
}

func planPool(_ context.Context, _ *engine.Client, plan *generic.Planning) {
	before, after := plan.Prior.Int(poolSize), plan.Planned.Int(poolSize)
	if len(plan.Replace) == 0 && plan.Planned.Known(poolSize) && after < before {
		plan.Diagnostics.AddAttributeError(path.Root(poolSize), fmt.Sprintf("VM pool %q cannot shrink", plan.Prior.String("name")), fmt.Sprintf(
			"Its size is %d and the configuration asks for %d. Set size back, or first detach VMs from the pool on the engine.", before, after))
	}
}
