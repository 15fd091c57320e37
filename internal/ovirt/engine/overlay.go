package engine

import (
	"context"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlay is the hand-written part of an oVirt type.
type Overlay = generic.Overlay[*Client]

// Overlays are overlays by the name that entries give.
type Overlays = generic.Overlays[*Client]

// QueuedByVM wraps a store so that its writes wait for other work on the VM
// that the attribute vm_id names, such as a restart.
func (c *Client) QueuedByVM(store generic.Store) generic.Store { return queuedStore{store, c} }

type queuedStore struct {
	generic.Store
	client *Client
}

func (q queuedStore) Create(ctx context.Context, req *generic.Request) (created wire.Object, err error) {
	err = q.withVMLock(ctx, req, func(ctx context.Context, req *generic.Request) error {
		created, err = q.Store.Create(ctx, req)
		return err
	})
	return created, err
}

func (q queuedStore) Update(ctx context.Context, req *generic.Request) error {
	return q.withVMLock(ctx, req, q.Store.Update)
}

func (q queuedStore) Delete(ctx context.Context, req *generic.Request) error {
	return q.withVMLock(ctx, req, q.Store.Delete)
}

func (q queuedStore) withVMLock(ctx context.Context, req *generic.Request, write func(context.Context, *generic.Request) error) error {
	unlock, err := q.client.Lock(ctx, req.Values.String("vm_id"))
	if err != nil {
		return err
	}
	defer unlock()
	return write(ctx, req)
}
