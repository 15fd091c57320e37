package inventory

import (
	"context"
	"fmt"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// dataCenterStore protects the last storage domain of a data center, which the engine would delete
// with it.
type dataCenterStore struct {
	generic.Store
	client *engine.Client
}

func (s dataCenterStore) Delete(ctx context.Context, req *generic.Request) error {
	attached, err := engine.List(ctx, s.client, api.ListDataCenterStorageDomains(req.Values.String("id")))
	if err := engine.IgnoreNotFound(err); err != nil {
		return err
	}
	if len(attached) > 0 {
		return fmt.Errorf("the storage domain %q is still attached, and the engine would delete it with its disks; "+
			"detach every storage domain first", attached[0].GetName())
	}
	return s.Store.Delete(ctx, req)
}
