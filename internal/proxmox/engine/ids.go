package engine

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"

	"github.com/virtform/virtform/internal/proxmox/api"
)

// DiskOwner is the guest id in the names of standalone disks. Proxmox VE frees
// a volume with the guest that it is named after, so no guest may have this id.
const DiskOwner int64 = 999_999_999

// IDRange is a range of guest ids, including First and Last.
type IDRange struct{ First, Last int64 }

// idPool holds the ids that this run has handed out or found to be taken. The cluster does not reserve ids, so
// it would offer the same one to every parallel create.
type idPool struct {
	mu   sync.Mutex
	used map[int64]bool
}

// take returns the first unused id from start on, and marks it as used. The search wraps around at the end of
// the range.
func (p *idPool) take(start int64, within IDRange) (int64, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	size := within.Last - within.First + 1
	for step := range size {
		if id := within.First + (start-within.First+step)%size; !p.used[id] && id != DiskOwner {
			p.markUsed(id)
			return id, true
		}
	}
	return 0, false
}

func (p *idPool) markUsed(id int64) {
	if p.used == nil {
		p.used = map[int64]bool{}
	}
	p.used[id] = true
}

// ReserveID keeps [Client.NextID] from handing out an id that a configuration names.
func (c *Client) ReserveID(id int64) {
	c.ids.mu.Lock()
	defer c.ids.mu.Unlock()
	c.ids.markUsed(id)
}

// IDFree reports whether no guest has the id, even one that the caller cannot see.
func (c *Client) IDFree(ctx context.Context, id int64) (bool, error) {
	_, err := Do(ctx, c, api.GetClusterNextid(api.GetClusterNextidParams{Vmid: new(id)}))
	// For a valid id, the only refusal is that it is taken. A proxy may have dropped those words.
	var refusal *Fault
	if errors.As(err, &refusal) && refusal.Status == http.StatusBadRequest {
		return false, nil
	}
	return err == nil, err
}

// NextID returns a free guest id, and never the same one twice. Another client can still take the id first.
// The caller must then ask for another.
func (c *Client) NextID(ctx context.Context) (int64, error) {
	start, within, err := c.idSearchRange(ctx)
	if err != nil {
		return 0, err
	}
	for {
		id, ok := c.ids.take(start, within)
		if !ok {
			return 0, fmt.Errorf("every guest id from %d to %d is taken; "+
				"set vm_id, or widen random_vm_id_start and random_vm_id_end", within.First, within.Last)
		}
		if free, err := c.IDFree(ctx, id); free || err != nil {
			return id, err
		}
		// The following ids may be taken too. One listing saves a request for each of them.
		guests, err := c.Guests(ctx)
		if err != nil {
			return 0, err
		}
		for _, guest := range guests {
			c.ReserveID(guest.ID)
		}
	}
}

// idSearchRange returns the first id to try, and the range to search.
func (c *Client) idSearchRange(ctx context.Context) (start int64, within IDRange, err error) {
	within = c.config.RandomIDs
	if within != (IDRange{}) {
		return within.First + rand.Int64N(within.Last-within.First+1), within, nil
	}
	lowest, err := c.cache.constants.Get(ctx, "lowest free id", func(ctx context.Context) (string, error) {
		// The cache holds text, so the id is read as text.
		return Do(ctx, c, api.Request[string](api.GetClusterNextid()))
	})
	if err != nil {
		return 0, within, err
	}
	start, err = strconv.ParseInt(lowest, 10, 64)
	return start, IDRange{start, DiskOwner}, err
}
