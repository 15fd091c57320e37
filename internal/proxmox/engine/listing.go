package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// listingAge bounds how old a shared listing gets when this run writes nothing.
const listingAge = 30 * time.Second

// answers holds the reads that resources share. Callers must not change them.
type answers struct {
	facts   transport.Shared[string, string] // what no write changes
	lists   transport.Shared[string, []wire.Object]
	guests  transport.Shared[string, map[int64]Guest]
	granted transport.Shared[string, wire.Object]
	// These outlive writes: see plan_lookup.go and volume_index.go.
	lookups, guestsAtStart transport.Shared[string, []wire.Object]
	volumeIndexes          transport.Shared[string, volumeIndex]
	attached, planned      sync.Map
	// These say whether some guest's status, or pool, was read by itself.
	askedStatus, askedPool atomic.Bool
}

func (a *answers) init(changes func() uint64) {
	a.facts.MaxAge = transport.Forever
	a.lookups.MaxAge, a.guestsAtStart.MaxAge = transport.Forever, transport.Forever
	a.volumeIndexes.MaxAge = volumeIndexAge
	a.lists.Epoch, a.lists.MaxAge = changes, listingAge
	a.guests.Epoch, a.guests.MaxAge = changes, listingAge
	a.granted.Epoch, a.granted.MaxAge = changes, listingAge
}

// SharedList is [Client.List] with one answer for all callers until the next
// write. They must not change it, nor poll with it.
func (c *Client) SharedList(ctx context.Context, path Path, query wire.Object) ([]wire.Object, error) {
	key := path.String() + "?" + queryOf(query).Encode()
	return c.answers.lists.Get(ctx, key, func(ctx context.Context) ([]wire.Object, error) { return c.List(ctx, path, query) })
}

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
	// Status is "running" or "stopped". The cluster's listing lags by seconds,
	// and has "unknown" for a new guest or one on a silent node.
	Status     string
	Tags, Lock string
	Template   bool
	// Paused is whether a running VM's processors are stopped.
	Paused bool
	// HA is whether the HA manager has the guest. A node's listing does not tell.
	HA bool
	// Pool is in the cluster's listing only, and HAState there and in a guest's own status.
	Pool, HAState string
}

func guestOf(o wire.Object, kind Kind, node string) Guest {
	return Guest{
		ID: o.Int("vmid"), Kind: cmp.Or(kind, Kind(o.String("type"))), Node: cmp.Or(node, o.String("node")),
		Name: o.String("name"), Status: o.String("status"), Tags: o.String("tags"), Lock: o.String("lock"),
		Template: o.Bool("template"), Pool: o.String("pool"), HAState: cmp.Or(o.String("hastate"), o.String("ha.state")),
		Paused: slices.Contains([]string{"paused", "prelaunch", "suspended"}, o.String("qmpstatus")),
		HA:     o.Bool("ha.managed") || o.Has("hastate"),
	}
}

// guestsByID lists one node's guests of a kind, or without both the cluster's.
func (c *Client) guestsByID(ctx context.Context, kind Kind, node string) (map[int64]Guest, error) {
	path, query := At("/cluster/resources"), wire.Object{"type": "vm"}
	if node != "" {
		path, query = At("/nodes/{node}/"+string(kind), node), nil
	}
	if kind == QEMU {
		query = wire.Object{"full": true} // for qmpstatus
	}
	return c.answers.guests.Get(ctx, path.String(), func(ctx context.Context) (map[int64]Guest, error) {
		listed, err := c.List(ctx, path, query)
		guests := make(map[int64]Guest, len(listed))
		for _, item := range listed {
			guests[item.Int("vmid")] = guestOf(item, kind, node)
		}
		return guests, err
	})
}

func inOrder(guests map[int64]Guest, err error) ([]Guest, error) {
	list := make([]Guest, 0, len(guests))
	for _, guest := range guests {
		list = append(list, guest)
	}
	slices.SortFunc(list, func(a, b Guest) int { return cmp.Compare(a.ID, b.ID) })
	return list, err
}

// Guests lists the cluster's guests that the caller may see, by id.
func (c *Client) Guests(ctx context.Context) ([]Guest, error) {
	return inOrder(c.guestsByID(ctx, "", ""))
}

// NodeGuests lists a node's guests of one kind with their live status, by id.
func (c *Client) NodeGuests(ctx context.Context, kind Kind, node string) ([]Guest, error) {
	return inOrder(c.guestsByID(ctx, kind, node))
}

// Locate finds a guest in the cluster's listing. One that is not there may be
// hidden from the caller; [Client.IDFree] tells whether it is gone.
func (c *Client) Locate(ctx context.Context, id int64) (Guest, bool, error) {
	guests, err := c.guestsByID(ctx, "", "")
	guest, found := guests[id]
	return guest, found, err
}

// Status gives a guest's live power state and lock.
//
// A refresh of many guests shares each node's listing. The first guest is asked
// by itself, so that a plan of one does not pay for a large cluster, and so is
// every guest of a run that writes, where no listing would last.
func (c *Client) Status(ctx context.Context, kind Kind, node string, id int64) (Guest, error) {
	if c.answers.askedStatus.Swap(true) && c.changes.Load() == 0 {
		guests, err := c.guestsByID(ctx, kind, node)
		if guest, listed := guests[id]; listed || err != nil {
			return guest, err
		}
	}
	return c.LiveStatus(ctx, kind, node, id)
}

// LiveStatus is [Client.Status] without a shared listing.
func (c *Client) LiveStatus(ctx context.Context, kind Kind, node string, id int64) (Guest, error) {
	status, err := c.Get(ctx, Guest{ID: id, Kind: kind, Node: node}.At("/status/current"), nil)
	return guestOf(status, kind, node), err
}

// GuestsTagged lists the guests that have a tag with this prefix, with their status at this moment.
// The status of a guest whose node does not answer is "unknown".
func (c *Client) GuestsTagged(ctx context.Context, prefix string) ([]Guest, error) {
	listed, err := c.List(ctx, At("/cluster/resources"), wire.Object{"type": "vm"})
	if err != nil {
		return nil, err
	}
	var tagged []Guest
	live := map[Guest][]wire.Object{}
	for _, item := range listed {
		guest := guestOf(item, "", "")
		if !strings.Contains(guest.Tags, prefix) && guest.Status != "unknown" {
			continue
		}
		// The cluster's listing lags, so each node that has such a guest is asked once.
		place := Guest{Kind: guest.Kind, Node: guest.Node}
		if _, asked := live[place]; !asked {
			live[place], err = c.listNode(ctx, guest.Kind, guest.Node)
			if err != nil && !errors.Is(err, ErrNodeDown) {
				return nil, err
			}
		}
		guest.Status = "unknown"
		if i := slices.IndexFunc(live[place], func(o wire.Object) bool { return o.Int("vmid") == guest.ID }); i >= 0 {
			guest = guestOf(live[place][i], guest.Kind, guest.Node)
		} else if free, _ := c.IDFree(ctx, guest.ID); free {
			continue
		}
		if strings.Contains(guest.Tags, prefix) {
			tagged = append(tagged, guest)
		}
	}
	return tagged, nil
}

func (c *Client) listNode(ctx context.Context, kind Kind, node string) ([]wire.Object, error) {
	var query wire.Object
	if kind == QEMU {
		query = wire.Object{"full": true} // Only then does it tell that a VM is paused.
	}
	return c.List(ctx, At("/nodes/{node}/"+string(kind), node), query)
}

// Namesakes lists the guests of a kind on a node that had this name when the run first asked, and still have it.
func (c *Client) Namesakes(ctx context.Context, kind Kind, node, name string) ([]Guest, error) {
	path := At("/nodes/{node}/"+string(kind), node)
	listed, err := c.answers.guestsAtStart.Get(ctx, path.String(), func(ctx context.Context) ([]wire.Object, error) {
		return c.List(ctx, path, nil)
	})
	var found []Guest
	for _, item := range listed {
		if item.String("name") != name {
			continue
		}
		if now, err := c.LiveStatus(ctx, kind, node, item.Int("vmid")); err == nil && now.Name == name {
			found = append(found, guestOf(item, kind, node))
		}
	}
	return found, err
}

// PoolOf gives the pool that a guest is in, or "". The first guest that expects a
// pool looks at that pool alone; others share the cluster's listing.
func (c *Client) PoolOf(ctx context.Context, id int64, expected string) (string, error) {
	if expected != "" && (!c.answers.askedPool.Swap(true) || c.changes.Load() > 0) {
		// On any failure the listing below decides.
		pools, _ := c.List(ctx, At("/pools"), wire.Object{"poolid": expected})
		isMember := func(member wire.Object) bool { return member.Int("vmid") == id }
		if len(pools) == 1 && slices.ContainsFunc(pools[0].Objects("members"), isMember) {
			return expected, nil
		}
	}
	guest, _, err := c.Locate(ctx, id)
	return guest.Pool, err
}

// Node is a member of the cluster.
type Node struct {
	Name   string
	Online bool
}

// Nodes lists the cluster's nodes.
func (c *Client) Nodes(ctx context.Context) ([]Node, error) {
	listed, err := c.SharedList(ctx, At("/nodes"), nil)
	nodes := make([]Node, len(listed))
	for i, item := range listed {
		nodes[i] = Node{Name: item.String("node"), Online: item.String("status") != "offline"}
	}
	return nodes, err
}

// Storage is a storage as one node has it.
type Storage struct {
	ID, Type                string
	Content                 []string
	Shared, Active, Enabled bool
}

// Takes reports whether the storage is set up for a content type.
func (s Storage) Takes(content string) bool { return slices.Contains(s.Content, content) }

// Storages lists those of a node's storages that the caller may use or audit, by id.
func (c *Client) Storages(ctx context.Context, node string) ([]Storage, error) {
	listed, err := c.SharedList(ctx, At("/nodes/{node}/storage", node), nil)
	return storagesOf(listed), err
}

func storagesOf(listed []wire.Object) []Storage {
	storages := make([]Storage, len(listed))
	for i, item := range listed {
		storages[i] = Storage{
			ID: item.String("storage"), Type: item.String("type"), Content: property.SplitList(item.String("content")),
			Shared: item.Bool("shared"), Active: item.Bool("active"), Enabled: item.Bool("enabled"),
		}
	}
	slices.SortFunc(storages, func(a, b Storage) int { return cmp.Compare(a.ID, b.ID) })
	return storages
}
