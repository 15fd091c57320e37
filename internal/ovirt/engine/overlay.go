package engine

import (
	"context"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlay is the hand-written part of an oVirt type.
type Overlay = generic.Overlay[*Client]

// Overlays maps the overlay names in generator_config.yml to their implementations.
type Overlays = generic.Overlays[*Client]

// QueuedByVM wraps a store so that its writes wait for other work, such as a restart, on the VM in the
// attribute vm_id.
func (c *Client) QueuedByVM(store generic.Store) generic.Store { return queuedStore{store, c} }

type queuedStore struct {
	generic.Store
	client *Client
}

func (q queuedStore) Create(ctx context.Context, req *generic.Request) (created wire.Object, err error) {
	err = q.client.WithLock(ctx, req.Values.String("vm_id"), func() error {
		created, err = q.Store.Create(ctx, req)
		return err
	})
	return created, err
}

func (q queuedStore) Update(ctx context.Context, req *generic.Request) error {
	return q.client.WithLock(ctx, req.Values.String("vm_id"), func() error { return q.Store.Update(ctx, req) })
}

func (q queuedStore) Delete(ctx context.Context, req *generic.Request) error {
	return q.client.WithLock(ctx, req.Values.String("vm_id"), func() error { return q.Store.Delete(ctx, req) })
}
