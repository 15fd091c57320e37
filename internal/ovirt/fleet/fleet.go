// Package fleet lists an engine's VMs for adoption.
package fleet

import (
	"context"

	"github.com/virtform/virtform/internal/cli/adopt"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/vm"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Fleet implements [adopt.Fleet].
type Fleet struct {
	Client *engine.Client
	// Tagged is true if the listing needs each VM's tags. They cost the engine one query for each VM.
	Tagged bool

	// inventory holds the objects that VMs refer to, by data source and id.
	inventory map[string]map[string]wire.Object
}

// Guests lists the VMs, and reads the objects that they refer to.
func (f *Fleet) Guests(ctx context.Context) ([]adopt.Guest, error) {
	var params api.ListVmsParams
	if f.Tagged {
		params.Follow = new("tags")
	}
	vms, err := engine.List(ctx, f.Client, api.ListVms(params))
	if err != nil {
		return nil, err
	}
	if err := f.readInventory(ctx); err != nil {
		return nil, err
	}
	guests := make([]adopt.Guest, len(vms))
	for i, listed := range vms {
		id := listed.GetID()
		cluster := listed.GetCluster().GetID()
		guests[i] = adopt.Guest{
			Kind: kind, ID: id, Name: listed.GetName(), ImportID: id + vm.WholeSuffix,
			Places: map[string][]string{"cluster": {cluster, f.inventory[clusters][cluster].String("name")}},
		}
		for _, tag := range listed.GetTags().GetTag() {
			guests[i].Tags = append(guests[i].Tags, tag.GetName())
		}
	}
	return guests, nil
}
