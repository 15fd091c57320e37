package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/wire"
)

// memoryLedger counts the memory of the guests that this run creates or moves. A node reports its memory only
// every few seconds, and a guest takes its memory only as it boots. So the nodes are read once, and the
// ledger is added to that reading.
type memoryLedger struct {
	mu       sync.Mutex
	reserved map[string]int64
	// nodesRead is true once that reading has been taken.
	nodesRead bool
}

func (l *memoryLedger) add(node string, bytes int64) {
	if l.reserved == nil {
		l.reserved = map[string]int64{}
	}
	l.reserved[node] += bytes
}

// Reservation is memory that is set aside on a node for one guest.
type Reservation struct {
	Node string
	// Blind is true if the login may not see how much memory the node has.
	Blind bool
	// Cancel gives the memory back.
	Cancel func()
}

// ReserveMemory sets memory aside on the one of the nodes that has the most left. There must be at least one.
func (c *Client) ReserveMemory(ctx context.Context, nodes []string, bytes int64) (Reservation, error) {
	listed, err := c.listUntilFound(ctx, api.GetNodes().Call, func(wire.Object) bool { return true })
	if err != nil {
		return Reservation{}, err
	}
	total, used := map[string]int64{}, map[string]int64{}
	for _, item := range listed {
		total[item.String("node")] = item.Int("maxmem")
		used[item.String("node")] = item.Int("mem")
	}
	ledger := &c.cache.memory
	ledger.mu.Lock()
	defer ledger.mu.Unlock()
	ledger.nodesRead = true
	left := func(node string) int64 { return total[node] - used[node] - ledger.reserved[node] }
	best := slices.MaxFunc(nodes, func(a, b string) int { return cmp.Compare(left(a), left(b)) })
	ledger.add(best, bytes)
	return Reservation{
		Node:  best,
		Blind: slices.ContainsFunc(nodes, func(node string) bool { return total[node] == 0 }),
		Cancel: func() {
			ledger.mu.Lock()
			defer ledger.mu.Unlock()
			ledger.add(best, -bytes)
		},
	}, nil
}

// ExpectMemory counts a guest that is being created on a node of the user's choice. It sends no request. Call
// done when the create has ended.
func (c *Client) ExpectMemory(node string, bytes int64) (done func()) {
	ledger := &c.cache.memory
	ledger.mu.Lock()
	defer ledger.mu.Unlock()
	ledger.add(node, bytes)
	return func() {
		ledger.mu.Lock()
		defer ledger.mu.Unlock()
		if !ledger.nodesRead {
			ledger.add(node, -bytes) // The reading will include the guest.
		}
	}
}
