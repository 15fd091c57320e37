package discovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/property"
)

var guestKinds = []engine.Kind{engine.QEMU, engine.LXC}

// firewallOwners holds the attribute by which a firewall's objects name each kind of guest.
var firewallOwners = map[engine.Kind]string{engine.QEMU: "vm_id", engine.LXC: "container_id"}

func guestFinder(kind engine.Kind) finder {
	list := func(ctx context.Context, s *search) ([]candidate, error) { return listGuests(ctx, s, kind, "vm_id") }
	return finder{List: list, Locate: locateGuest, By: []string{"pool_id", "template"}, Tagged: true}
}

// listGuests returns the guests of one kind, each with its id in the given attribute. It leaves out the
// temporary VM that moves standalone disks.
func listGuests(ctx context.Context, s *search, kind engine.Kind, attribute string) ([]candidate, error) {
	listed, err := s.Engine.Guests(ctx)
	var all []candidate
	asked, live := map[string]bool{}, map[int64]engine.Guest{}
	for _, g := range listed {
		if g.Kind != kind || g.ID == engine.DiskOwner {
			continue
		}
		// The cluster's listing lags by seconds, so the node is asked too. If it does not respond, the guest
		// keeps its listed name and tags.
		if !asked[g.Node] {
			asked[g.Node] = true
			onNode, _ := s.Engine.NodeGuests(ctx, kind, g.Node)
			for _, other := range onNode {
				live[other.ID] = other
			}
		}
		if now, ok := live[g.ID]; ok {
			g.Name, g.Tags, g.Template = now.Name, now.Tags, now.Template
		}
		c := candidate{}.Child(cmp.Or(g.Name, strconv.FormatInt(g.ID, 10)), nil, tfvalue.Object{
			attribute: tfvalue.Int(g.ID), "node_name": tfvalue.String(g.Node),
			"pool_id": tfvalue.String(g.Pool), "template": tfvalue.Bool(g.Template),
		})
		c.Tags = slices.DeleteFunc(property.SplitList(g.Tags), guest.IsMark)
		all = append(all, c)
	}
	return all, err
}

// locateGuest returns the node of the guest in an identity, or "" if it names no guest.
func locateGuest(ctx context.Context, client *engine.Client, identity tfvalue.Object) (string, error) {
	if !identity.Known("vm_id") && !identity.Known("container_id") {
		return "", nil
	}
	id := cmp.Or(identity.Int("vm_id"), identity.Int("container_id"))
	located, found, err := client.Locate(ctx, id)
	if err == nil && !found {
		err = fmt.Errorf("this login sees no guest with id %d", id)
	}
	return located.Node, err
}

func listGuestFirewalls(ctx context.Context, s *search) ([]candidate, error) {
	vms, err := listGuests(ctx, s, engine.QEMU, firewallOwners[engine.QEMU])
	if err != nil {
		return nil, err
	}
	containers, err := listGuests(ctx, s, engine.LXC, firewallOwners[engine.LXC])
	return append(vms, containers...), err
}

// listFirewalls returns a candidate for the firewall of the cluster, each node and each guest.
func listFirewalls(ctx context.Context, s *search) ([]candidate, error) {
	nodes, err := s.Engine.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	all, err := listGuestFirewalls(ctx, s)
	for _, node := range nodes {
		all = append(all, candidate{}.Child(node.Name, nil, tfvalue.Object{"node_name": tfvalue.String(node.Name)}))
	}
	return append(all, candidate{}.Child("cluster", nil, nil)), err
}

// listInFirewalls returns a function that lists a collection in the firewall of the cluster and of each guest.
func listInFirewalls(collection string) listFunc {
	return func(ctx context.Context, s *search) ([]candidate, error) {
		all, err := s.List(ctx, s.Type.List)
		for _, kind := range guestKinds {
			attribute := firewallOwners[kind]
			guests, guestsErr := listGuests(ctx, s, kind, attribute)
			path := fmt.Sprintf("%s/%s/{%s}/firewall/%s", eachNode, kind, attribute, collection)
			listed, listErr := s.ListBelow(ctx, guests, generic.Get(generic.Template(path)))
			all = append(all, listed...)
			err = errors.Join(err, guestsErr, listErr)
		}
		return all, err
	}
}
