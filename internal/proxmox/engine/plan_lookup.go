package engine

import (
	"context"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// NotePlanned records the names of an object that this run creates or changes. OpenTofu plans a resource after
// its dependencies, so a guest's plan can tell a storage that is about to be created from a misspelt one.
func (c *Client) NotePlanned(values tfvalue.Object) {
	for _, attribute := range []string{"id", "name"} {
		if name := values.String(attribute); name != "" {
			c.cache.planned.Store(name, true)
		}
	}
	// The size of a file is unknown exactly in a plan that writes it.
	if values.Unknown("size") || values.Unknown("file_size") {
		c.NoteWritten(values.String("id"))
	}
}

// IsPlanned reports whether this run creates or changes an object with that name or id.
func (c *Client) IsPlanned(name string) bool {
	_, found := c.cache.planned.Load(name)
	return found
}

// NoteWritten records that this run writes the file, or creates the guest, that has an id.
func (c *Client) NoteWritten(id string) { c.cache.written.Store(id, true) }

// IsWritten reports whether [Client.NoteWritten] was called with an id.
func (c *Client) IsWritten(id string) bool {
	_, found := c.cache.written.Load(id)
	return found
}

// listUntilFound returns the listing from this run's first read if that has a wanted item, and a current
// listing otherwise. OpenTofu plans each guest again just before applying it, so an ordinary shared listing
// would be read again after every write. The items are not decoded, because every guest searches them.
func (c *Client) listUntilFound(
	ctx context.Context, call api.Call, wanted func(wire.Object) bool,
) ([]wire.Object, error) {
	path := pathOfCall(call)
	read := func(ctx context.Context) ([]wire.Object, error) { return c.SharedList(ctx, path, call.Params) }
	listed, err := c.cache.lookups.Get(ctx, cacheKey(path, call.Params), read)
	if err != nil || slices.ContainsFunc(listed, wanted) {
		return listed, err
	}
	return read(ctx)
}

// FindStorage returns the storage with this id, or nil if it is not enabled on the node. It also returns all
// the enabled storages that the login sees there. Their Active field may be out of date.
func (c *Client) FindStorage(ctx context.Context, node, id string) (*Storage, []Storage, error) {
	listed, err := c.listUntilFound(ctx, api.GetNodeStorage(node).Call, func(item wire.Object) bool {
		return item.String("storage") == id && item.Bool("enabled")
	})
	storages := storagesOf(rest.DecodeAll[*api.GetNodeStorageItem](listed))
	storages = slices.DeleteFunc(storages, func(s Storage) bool { return !s.Enabled })
	if i := slices.IndexFunc(storages, func(s Storage) bool { return s.ID == id }); i >= 0 {
		return &storages[i], storages, nil
	}
	return nil, storages, err
}

// Bridges returns the names of the bridges and VNets that the login may use on a node. The listing may be old,
// but it is read again if it lacks the wanted bridge.
func (c *Client) Bridges(ctx context.Context, node, wanted string) ([]string, error) {
	isWanted := func(item wire.Object) bool { return item.String("iface") == wanted }
	request := api.GetNodeNetwork(node, api.GetNodeNetworkParams{Type: new("any_bridge")})
	listed, err := c.listUntilFound(ctx, request.Call, isWanted)
	var names []string
	for _, item := range listed {
		names = append(names, item.String("iface"))
	}
	if err == nil && !slices.Contains(names, wanted) {
		// A VNet that is staged but not applied counts too. It gets its own error when the guest starts.
		vnets, _ := SharedList(ctx, c, api.GetClusterSdnVnets())
		for _, vnet := range vnets {
			names = append(names, vnet.GetVnet())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

// HasFile reports whether a node's storage has an image or a template.
func (c *Client) HasFile(ctx context.Context, node, id string) (bool, error) {
	storage, content, _ := SplitVolume(id)
	isWanted := func(item wire.Object) bool { return item.String("volid") == id }
	request := api.GetNodeStorageContent(node, storage, api.GetNodeStorageContentParams{Content: new(content)})
	listed, err := c.listUntilFound(ctx, request.Call, isWanted)
	return slices.ContainsFunc(listed, isWanted), err
}

// IsHAManaged reports whether the HA manager had a guest when this run first asked.
func (c *Client) IsHAManaged(ctx context.Context, id int64) (bool, error) {
	always := func(wire.Object) bool { return true }
	listed, err := c.listUntilFound(ctx, clusterGuestsRequest().Call, always)
	return slices.ContainsFunc(listed, func(item wire.Object) bool {
		state := item.String("hastate")
		return item.Int("vmid") == id && state != "" && state != "ignored"
	}), err
}

// LocateSource finds a guest that is to be cloned.
func (c *Client) LocateSource(ctx context.Context, id int64) (Guest, bool, error) {
	isWanted := func(item wire.Object) bool { return item.Int("vmid") == id }
	listed, err := c.listUntilFound(ctx, clusterGuestsRequest().Call, isWanted)
	if i := slices.IndexFunc(listed, isWanted); i >= 0 {
		return guestOfResource(rest.Decode[*api.GetClusterResourcesItem](listed[i])), true, nil
	}
	return Guest{}, false, err
}
