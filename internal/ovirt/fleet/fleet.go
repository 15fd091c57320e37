// Package fleet lists an engine's VMs for adoption.
package fleet

import (
	"context"
	"net/url"

	"github.com/virtform/virtform/internal/cli/adopt"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/vm"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Fleet implements [adopt.Fleet].
type Fleet struct {
	Client *engine.Client
	// Tagged is whether the listing needs each VM's tags, which cost the engine a query for each.
	Tagged bool

	// inventory holds the objects that VMs refer to, by data source and id.
	inventory map[string]map[string]wire.Object
}

// Guests lists the VMs, and reads what they refer to.
func (f *Fleet) Guests(ctx context.Context) ([]adopt.Guest, error) {
	list := engine.Call{Op: "ListVms"}
	if f.Tagged {
		list.Query = url.Values{"follow": {"tags"}}
	}
	vms, err := f.Client.List(ctx, list)
	if err != nil {
		return nil, err
	}
	if err := f.readInventory(ctx); err != nil {
		return nil, err
	}
	guests := make([]adopt.Guest, len(vms))
	for i, doc := range vms {
		id, cluster := doc.String("id"), doc.String("cluster.id")
		guests[i] = adopt.Guest{
			Kind: kind, ID: id, Name: doc.String("name"), ImportID: id + vm.WholeSuffix,
			Places: map[string][]string{"cluster": {cluster, f.inventory[clusters][cluster].String("name")}},
		}
		for _, tag := range doc.Objects("tags.tag") {
			guests[i].Tags = append(guests[i].Tags, tag.String("name"))
		}
	}
	return guests, nil
}
