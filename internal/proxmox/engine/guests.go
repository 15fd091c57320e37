package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/proxmox/api"
)

// Kind is the kind of a guest, as paths spell it.
type Kind string

// The kinds of guest.
const (
	QEMU Kind = "qemu"
	LXC  Kind = "lxc"
)

// Guest is a VM or container as a listing shows it.
type Guest struct {
	ID         int64
	Kind       Kind
	Node, Name string
	// Status is "running" or "stopped". The cluster's listing lags by seconds, and has "unknown" for a new
	// guest or for one whose node does not respond.
	Status     string
	Tags, Lock string
	Template   bool
	// Paused is true if the VM is running, but its processors are stopped.
	Paused bool
	// HA is true if the HA manager has the guest. It is always false in a node's listing.
	HA bool
	// Pool is set only in the cluster's listing. HAState is set there and in a guest's own status.
	Pool, HAState string
}

func isPaused(qmpStatus string) bool {
	return slices.Contains([]string{"paused", "prelaunch", "suspended"}, qmpStatus)
}

func guestOfResource(item *api.GetClusterResourcesItem) Guest {
	return Guest{
		ID: item.GetVmid(), Kind: Kind(item.GetType()), Node: item.GetNode(), Name: item.GetName(),
		Status: item.GetStatus(), Tags: item.GetTags(), Lock: item.GetLock(), Template: item.GetTemplate(),
		Pool: item.GetPool(), HA: item.Hastate != nil, HAState: item.GetHastate(),
	}
}

func clusterGuestsRequest() api.ListRequest[*api.GetClusterResourcesItem] {
	return api.GetClusterResources(api.GetClusterResourcesParams{Type: new("vm")})
}

// listCluster reads the cluster's listing of guests, bypassing the cache.
func (c *Client) listCluster(ctx context.Context) ([]Guest, error) {
	listed, err := List(ctx, c, clusterGuestsRequest())
	guests := make([]Guest, len(listed))
	for i, item := range listed {
		guests[i] = guestOfResource(item)
	}
	return guests, err
}

// listNode reads a node's listing of guests, bypassing the cache. Only a full listing says whether a VM is paused.
func (c *Client) listNode(ctx context.Context, kind Kind, node string, full bool) ([]Guest, error) {
	var params api.GetNodeGuestParams
	if full && kind == QEMU {
		params.Full = new(true)
	}
	listed, err := List(ctx, c, api.GetNodeGuest(node, api.GuestKind(kind), params))
	guests := make([]Guest, len(listed))
	for i, item := range listed {
		guests[i] = Guest{
			ID: item.GetVmid(), Kind: kind, Node: node, Name: item.GetName(),
			Status: item.GetStatus(), Tags: item.GetTags(), Lock: item.GetLock(), Template: item.GetTemplate(),
			Paused: isPaused(item.GetQmpstatus()),
		}
	}
	return guests, err
}

// guestsByID returns the shared listing of one node's guests of a kind, or of all guests if node is "".
func (c *Client) guestsByID(ctx context.Context, kind Kind, node string) (map[int64]Guest, error) {
	list := c.listCluster
	key := ""
	if node != "" {
		list = func(ctx context.Context) ([]Guest, error) { return c.listNode(ctx, kind, node, true) }
		key = node + "/" + string(kind)
	}
	return c.cache.guests.Get(ctx, key, func(ctx context.Context) (map[int64]Guest, error) {
		listed, err := list(ctx)
		guests := make(map[int64]Guest, len(listed))
		for _, guest := range listed {
			guests[guest.ID] = guest
		}
		return guests, err
	})
}

func sortedByID(guests map[int64]Guest, err error) ([]Guest, error) {
	list := make([]Guest, 0, len(guests))
	for _, guest := range guests {
		list = append(list, guest)
	}
	slices.SortFunc(list, func(a, b Guest) int { return cmp.Compare(a.ID, b.ID) })
	return list, err
}

// Guests returns the cluster's guests that the login may see, ordered by id.
func (c *Client) Guests(ctx context.Context) ([]Guest, error) {
	return sortedByID(c.guestsByID(ctx, "", ""))
}

// NodeGuests returns a node's guests of one kind with their live status, ordered by id.
func (c *Client) NodeGuests(ctx context.Context, kind Kind, node string) ([]Guest, error) {
	return sortedByID(c.guestsByID(ctx, kind, node))
}

// Locate finds a guest in the cluster's listing. A guest that is not listed may only be hidden from the login.
// Use [Client.IDFree] to learn whether it is gone.
func (c *Client) Locate(ctx context.Context, id int64) (Guest, bool, error) {
	guests, err := c.guestsByID(ctx, "", "")
	guest, found := guests[id]
	return guest, found, err
}

// Status returns a guest's live power state and lock.
//
// A refresh of many guests shares each node's listing. The first guest is read alone, so that a plan for one
// guest does not have to list a large cluster. Once the run has written something, every guest is read alone,
// because each write would invalidate the listing.
func (c *Client) Status(ctx context.Context, kind Kind, node string, id int64) (Guest, error) {
	if c.cache.statusReadAlone.Swap(true) && !c.HasWritten() {
		guests, err := c.guestsByID(ctx, kind, node)
		if guest, listed := guests[id]; listed || err != nil {
			return guest, err
		}
	}
	return c.LiveStatus(ctx, kind, node, id)
}

// LiveStatus is [Client.Status] without a shared listing.
func (c *Client) LiveStatus(ctx context.Context, kind Kind, node string, id int64) (Guest, error) {
	status, err := Do(ctx, c, api.GetNodeGuestStatusCurrent(Guest{ID: id, Kind: kind, Node: node}.Ref()))
	return Guest{
		ID: status.GetVmid(), Kind: kind, Node: node, Name: status.GetName(),
		Status: status.GetStatus(), Tags: status.GetTags(), Lock: status.GetLock(), Template: status.GetTemplate(),
		Paused: isPaused(status.GetQmpstatus()),
		HA:     status.GetHa().Bool("managed"), HAState: status.GetHa().String("state"),
	}, err
}

// GuestsTagged returns the guests that have a tag with this prefix, with their current status. The status of a
// guest whose node does not respond is "unknown".
func (c *Client) GuestsTagged(ctx context.Context, prefix string) ([]Guest, error) {
	listed, err := c.listCluster(ctx)
	if err != nil {
		return nil, err
	}
	var tagged []Guest
	live := map[Guest][]Guest{}
	for _, guest := range listed {
		if !strings.Contains(guest.Tags, prefix) && guest.Status != "unknown" {
			continue
		}
		// The cluster's listing lags, so each node that has such a guest is asked once.
		place := Guest{Kind: guest.Kind, Node: guest.Node}
		if _, asked := live[place]; !asked {
			live[place], err = c.listNode(ctx, guest.Kind, guest.Node, true)
			if err != nil && !errors.Is(err, ErrNodeDown) {
				return nil, err
			}
		}
		guest.Status = "unknown"
		if i := slices.IndexFunc(live[place], func(g Guest) bool { return g.ID == guest.ID }); i >= 0 {
			guest = live[place][i]
		} else if free, _ := c.IDFree(ctx, guest.ID); free {
			continue
		}
		if strings.Contains(guest.Tags, prefix) {
			tagged = append(tagged, guest)
		}
	}
	return tagged, nil
}

// GuestsNamed lists the guests of a kind on a node that had this name when the run first asked, and still have it.
func (c *Client) GuestsNamed(ctx context.Context, kind Kind, node, name string) ([]Guest, error) {
	listed, err := c.cache.guestsAtStart.Get(ctx, node+"/"+string(kind), func(ctx context.Context) ([]Guest, error) {
		return c.listNode(ctx, kind, node, false)
	})
	var found []Guest
	for _, guest := range listed {
		if guest.Name != name {
			continue
		}
		if now, err := c.LiveStatus(ctx, kind, node, guest.ID); err == nil && now.Name == name {
			found = append(found, guest)
		}
	}
	return found, err
}

// PoolOf returns the pool that a guest is in, or "". As in [Client.Status], the first guest that expects a
// pool reads only that pool, and later ones share the cluster's listing until the run writes something.
func (c *Client) PoolOf(ctx context.Context, id int64, expected string) (string, error) {
	if expected != "" && (!c.cache.poolReadAlone.Swap(true) || c.HasWritten()) {
		// If this fails, the cluster's listing is used instead.
		pools, _ := List(ctx, c, api.GetPools(api.GetPoolsParams{Poolid: new(expected)}))
		isMember := func(member api.GetPoolsItemMembers) bool { return member.GetVmid() == id }
		if len(pools) == 1 && slices.ContainsFunc(pools[0].Members, isMember) {
			return expected, nil
		}
	}
	guest, _, err := c.Locate(ctx, id)
	return guest.Pool, err
}
