package vmpart

import (
	"context"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/wire"
)

// nicStore waits out a booting VM, and unplugs where the engine demands it.
type nicStore struct{ part }

func (s nicStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return s.client.AddNIC(ctx, vmID(req), req.Body)
}

func (s nicStore) Update(ctx context.Context, req *generic.Request) error {
	_, err := s.client.UpdateNIC(ctx, vmID(req), req.Values.String("id"), engine.BodyOf(req))
	return err
}

func (s nicStore) Delete(ctx context.Context, req *generic.Request) error {
	return s.client.RemoveNIC(ctx, vmID(req), req.Values.String("id"))
}
