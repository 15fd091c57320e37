// Package inventory serves the data sources that list a cluster's guests and storages. Their filters cannot be
// expressed in the generator's configuration.
package inventory

import (
	"context"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlays returns the overlays of the data sources datastores, vm and vms.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{
		"datastores": {
			Store: func(c *engine.Client, plain generic.Store) generic.Store { return datastores{plain, c} },
		},
		"vm_summaries": {Store: Summaries(engine.QEMU)},
	}
}

type datastores struct {
	generic.Store
	client *engine.Client
}

func (d datastores) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	path, query := engine.PathOf(req.Type.List, req)
	for parameter, value := range map[string]string{
		"content": strings.Join(req.Values.Strings("filters.content_types"), ","),
		"storage": req.Values.String("filters.id"),
		"target":  req.Values.String("filters.target"),
	} {
		if value != "" {
			query[parameter] = value
		}
	}
	return d.client.List(ctx, path, query)
}
