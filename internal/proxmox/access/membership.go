package access

import (
	"context"
	"errors"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

// membershipStore manages one member of a pool. The cluster refuses to add a member twice, and to
// remove one that is not in the pool, so each write reads first.
type membershipStore struct{ generic.Store }

func (s membershipStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	pool, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	kind, idKey := "vm", "vmid"
	if !req.Values.Known("vm_id") {
		kind, idKey = "storage", "storage"
	}
	field := req.Type.Fields.Get(kind + "_id")
	poolID, id := req.Values.String("pool_id"), req.Values.String(field.Name)
	for _, member := range pool.Objects("members") {
		if member.String(idKey) == id {
			return wire.Object{"id": poolID + "/" + kind + "/" + id, "type": kind, "poolid": poolID, field.Wire: id}, nil
		}
	}
	return nil, generic.ErrNotFound
}

func (s membershipStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	_, err := s.Read(ctx, req)
	if err == nil {
		return nil, &generic.ExistsError{}
	}
	if !errors.Is(err, generic.ErrNotFound) {
		return nil, err
	}
	response, err := s.Store.Create(ctx, req)
	// A membership that appears after a lost response is ours: it did not exist a moment ago, and it
	// has no settings in which someone else's could differ.
	var exists *generic.ExistsError
	if errors.As(err, &exists) && exists.AfterLostResponse {
		return s.Read(ctx, req)
	}
	return response, err
}

func (s membershipStore) Delete(ctx context.Context, req *generic.Request) error {
	if _, err := s.Read(ctx, req); err != nil {
		return err
	}
	return s.Store.Delete(ctx, req)
}
