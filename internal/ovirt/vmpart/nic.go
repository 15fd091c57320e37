package vmpart

import (
	"context"
	"fmt"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// nicStore waits for a VM that is booting, and unplugs the NIC when the engine requires that.
type nicStore struct{ partStore }

func (s nicStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return engine.RetryOnVMStatus(ctx, s.client, vmID(req), func() (wire.Object, error) {
		return s.Store.Create(ctx, req)
	})
}

func (s nicStore) Update(ctx context.Context, req *generic.Request) error {
	change := rest.Decode[*api.Nic](engine.BodyOf(req))
	_, err := s.client.EditNIC(ctx, vmID(req), req.Values.String("id"), change)
	return err
}

func (s nicStore) Delete(ctx context.Context, req *generic.Request) error {
	return s.client.RemoveNIC(ctx, vmID(req), req.Values.String("id"))
}

func nicDestroyEffects(values tfvalue.Object, _ wire.Object) effect.List {
	name := fmt.Sprintf("NIC %q", values.String("name"))
	return effect.List{{Kind: effect.Detach, ID: values.String("id"), Name: name}}
}
