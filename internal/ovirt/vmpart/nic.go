package vmpart

import (
	"context"
	"fmt"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// nicStore waits out a booting VM, and unplugs where the engine demands it.
type nicStore struct{ partStore }

func (s nicStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return s.client.RetryOnVMStatus(ctx, vmID(req), func() (wire.Object, error) { return s.Store.Create(ctx, req) })
}

func (s nicStore) Update(ctx context.Context, req *generic.Request) error {
	_, err := s.client.UpdateNIC(ctx, vmID(req), req.Values.String("id"), engine.BodyOf(req))
	return err
}

func (s nicStore) Delete(ctx context.Context, req *generic.Request) error {
	return s.client.RemoveNIC(ctx, vmID(req), req.Values.String("id"))
}

func nicDestroyEffects(values tfvalue.Object, _ wire.Object) effect.List {
	name := fmt.Sprintf("NIC %q", values.String("name"))
	return effect.List{{Kind: effect.Detach, ID: values.String("id"), Name: name}}
}
