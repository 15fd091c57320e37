package wait

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// batchInterval is the shortest time between two of a batch's rounds, however many waits there are.
const batchInterval = 100 * time.Millisecond

// Batch merges the polls of concurrent waits into rounds, and asks about all objects of a round at once.
// The zero value is ready.
type Batch[V any] struct {
	mu sync.Mutex
	// open is the round that has not been sent yet, if there is one.
	open     *round[V]
	lastSent time.Time
}

type round[V any] struct {
	keys    map[string]bool
	results map[string]V
	done    chan struct{}
}

// Ask returns what the next round finds for a key, so the result is never older than the call. Read gets the
// round's keys in order. If Ask finds nothing, the caller must ask about its object by itself: it was alone in
// the round, or the round failed, or its result lacks the key, which proves nothing about the object.
func (b *Batch[V]) Ask(
	ctx context.Context, key string, read func(ctx context.Context, keys []string) map[string]V,
) (result V, found bool) {
	b.mu.Lock()
	r, due := b.open, b.lastSent.Add(batchInterval)
	sends := r == nil
	if sends {
		r = &round[V]{keys: map[string]bool{}, done: make(chan struct{})}
		b.open = r
	}
	r.keys[key] = true
	b.mu.Unlock()

	if sends {
		b.send(ctx, r, due, read)
	}
	select {
	case <-r.done:
		result, found = r.results[key]
	case <-ctx.Done():
	}
	return result, found
}

func (b *Batch[V]) send(
	ctx context.Context, r *round[V], due time.Time, read func(context.Context, []string) map[string]V,
) {
	defer close(r.done)
	err := Sleep(ctx, time.Until(due))
	b.mu.Lock()
	b.open = nil
	b.lastSent = time.Now()
	b.mu.Unlock()
	if err == nil && len(r.keys) > 1 {
		r.results = read(ctx, slices.Sorted(maps.Keys(r.keys)))
	}
}
