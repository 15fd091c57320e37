package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/wire"
)

// pendingView makes an SDN listing return the applied values, with the staged ones under "pending".
func pendingView(listing api.Call) api.ListRequest[wire.Object] {
	return api.ListRequest[wire.Object]{Call: listing.With(wire.Object{"pending": true})}
}

// StagedChange is a change to an SDN object that is not applied.
type StagedChange struct {
	SDNObject
	// State is "new", "changed" or "deleted".
	State string
	// Fields are the names of the fields that have a staged value.
	Fields []string
}

// StagedChangeOf reads an object's pending view, and reports whether it has a change.
func StagedChangeOf(view wire.Object, kind string) (StagedChange, bool) {
	// A new fabric or fabric node has even its name only among the staged values.
	name := func(field string) string { return cmp.Or(view.String(field), view.String("pending."+field)) }
	id := name(kind)
	switch kind {
	case "fabric":
		id = name("id")
	case "fabric node":
		id = name("fabric_id") + "/" + name("node_id")
	}
	change := StagedChange{SDNObject{kind, id}, view.String("state"), slices.Sorted(maps.Keys(view.Object("pending")))}
	return change, change.State != ""
}

// Within reports whether the change touches only the given fields. It is always true for a new object, because
// all of that belongs to its creator.
func (s StagedChange) Within(fields []string) bool {
	isOther := func(name string) bool { return !slices.Contains(fields, name) }
	return s.State == "new" || !slices.ContainsFunc(s.Fields, isOther)
}

func stagedIn(views []wire.Object, kind string) []StagedChange {
	var changes []StagedChange
	for _, view := range views {
		if change, staged := StagedChangeOf(view, kind); staged {
			changes = append(changes, change)
		}
	}
	return changes
}

// ignoreUnavailable drops the error of a listing that the cluster's version lacks, or that the login may not read.
func ignoreUnavailable(err error) error {
	if errors.Is(err, ErrUnsupported) || errors.Is(err, ErrPermission) || errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// stagedSDN lists the staged SDN changes that the caller may see.
func (c *Client) stagedSDN(ctx context.Context) (changes []StagedChange, err error) {
	list := func(listing api.Call, kind string) []wire.Object {
		views, listErr := List(ctx, c, pendingView(listing))
		changes = append(changes, stagedIn(views, kind)...)
		err = errors.Join(err, ignoreUnavailable(listErr))
		return views
	}
	list(api.GetClusterSdnZones().Call, "zone")
	list(api.GetClusterSdnControllers().Call, "controller")
	for _, vnet := range list(api.GetClusterSdnVnets().Call, "vnet") {
		list(api.GetClusterSdnVnetSubnets(vnet.String("vnet")).Call, "subnet")
	}
	request := api.GetClusterSdnFabricsAll(api.GetClusterSdnFabricsAllParams{Pending: new(true)})
	fabrics, fabricsErr := Do(ctx, c, request.Raw())
	changes = append(changes, stagedIn(fabrics.Objects("fabrics"), "fabric")...)
	changes = append(changes, stagedIn(fabrics.Objects("nodes"), "fabric node")...)
	return changes, errors.Join(err, ignoreUnavailable(fabricsErr))
}

// stagedNetworks describes the staged changes to the nodes' interfaces. Applying SDN would activate those too.
func (c *Client) stagedNetworks(ctx context.Context) (staged []string, err error) {
	nodes, err := c.Nodes(ctx)
	for _, node := range nodes {
		if !node.Online {
			continue
		}
		response, err := Envelope(ctx, c, api.GetNodeNetwork(node.Name).Call)
		if ignoreUnavailable(err) != nil && !errors.Is(err, ErrNodeDown) {
			return nil, err
		}
		if response.String("changes") != "" {
			staged = append(staged, fmt.Sprintf("changes to the network interfaces of node %q", node.Name))
		}
	}
	return staged, err
}
