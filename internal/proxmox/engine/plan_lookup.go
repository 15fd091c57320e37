package engine

import (
	"context"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// NotePlanned records the names of an object that this run creates or changes. Core plans a resource
// after those that it depends on, so a guest's plan can tell a storage that is to come from a misspelt one.
func (c *Client) NotePlanned(values tfvalue.Object) {
	for _, attribute := range []string{"id", "name"} {
		if name := values.String(attribute); name != "" {
			c.answers.planned.Store(name, true)
		}
	}
}

// IsPlanned reports whether this run creates or changes an object with that name or id.
func (c *Client) IsPlanned(name string) bool {
	_, found := c.answers.planned.Load(name)
	return found
}

// lookUp returns a listing that has a wanted item, or else one that is current. Core plans each guest again
// just before its apply, and would otherwise read the listing again after every write.
func (c *Client) lookUp(
	ctx context.Context, path Path, query wire.Object, wanted func(wire.Object) bool,
) ([]wire.Object, error) {
	read := func(ctx context.Context) ([]wire.Object, error) { return c.SharedList(ctx, path, query) }
	listed, err := c.answers.lookups.Get(ctx, path.String()+"?"+queryOf(query).Encode(), read)
	if err != nil || slices.ContainsFunc(listed, wanted) {
		return listed, err
	}
	return read(ctx)
}

// FindStorage returns a storage that is enabled on a node, or nil, and all that the login sees there.
// Whether the storage is active may be out of date.
func (c *Client) FindStorage(ctx context.Context, node, id string) (*Storage, []Storage, error) {
	listed, err := c.lookUp(ctx, At("/nodes/{node}/storage", node), nil, func(item wire.Object) bool {
		return item.String("storage") == id && item.Bool("enabled")
	})
	storages := slices.DeleteFunc(storagesOf(listed), func(s Storage) bool { return !s.Enabled })
	if i := slices.IndexFunc(storages, func(s Storage) bool { return s.ID == id }); i >= 0 {
		return &storages[i], storages, nil
	}
	return nil, storages, err
}

// Bridges returns the names of the bridges and VNets that the login may use on a node, from a listing
// that has the wanted one if the node does.
func (c *Client) Bridges(ctx context.Context, node, wanted string) ([]string, error) {
	isWanted := func(item wire.Object) bool { return item.String("iface") == wanted }
	listed, err := c.lookUp(ctx, At("/nodes/{node}/network", node), wire.Object{"type": "any_bridge"}, isWanted)
	var names []string
	for _, item := range listed {
		names = append(names, item.String("iface"))
	}
	if err == nil && !slices.Contains(names, wanted) {
		// A VNet that is only staged has an error of its own, when the guest starts.
		vnets, _ := c.SharedList(ctx, At("/cluster/sdn/vnets"), nil)
		for _, vnet := range vnets {
			names = append(names, vnet.String("vnet"))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

// HasFile reports whether a node's storage has an image or a template.
func (c *Client) HasFile(ctx context.Context, node, id string) (bool, error) {
	storage, content, _ := SplitVolume(id)
	isWanted := func(item wire.Object) bool { return item.String("volid") == id }
	path := At("/nodes/{node}/storage/{storage}/content", node, storage)
	listed, err := c.lookUp(ctx, path, wire.Object{"content": content}, isWanted)
	return slices.ContainsFunc(listed, isWanted), err
}

// IsHAManaged reports whether the HA manager had a guest when this run first asked.
func (c *Client) IsHAManaged(ctx context.Context, id int64) (bool, error) {
	always := func(wire.Object) bool { return true }
	listed, err := c.lookUp(ctx, At("/cluster/resources"), wire.Object{"type": "vm"}, always)
	return slices.ContainsFunc(listed, func(item wire.Object) bool {
		state := item.String("hastate")
		return item.Int("vmid") == id && state != "" && state != "ignored"
	}), err
}

// LocateSource finds a guest that is to be cloned.
func (c *Client) LocateSource(ctx context.Context, id int64) (Guest, bool, error) {
	isWanted := func(item wire.Object) bool { return item.Int("vmid") == id }
	listed, err := c.lookUp(ctx, At("/cluster/resources"), wire.Object{"type": "vm"}, isWanted)
	if i := slices.IndexFunc(listed, isWanted); i >= 0 {
		return guestOf(listed[i], "", ""), true, nil
	}
	return Guest{}, false, err
}
