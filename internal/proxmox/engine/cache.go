package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// listingMaxAge is how long a shared listing is used if this run writes nothing.
const listingMaxAge = 30 * time.Second

// responseCache holds the responses that resources share. Callers must not change them.
type responseCache struct {
	constants   transport.Shared[string, string] // holds values that no write changes
	lists       transport.Shared[string, []wire.Object]
	guests      transport.Shared[string, map[int64]Guest]
	permissions transport.Shared[string, wire.Object]
	volumes     transport.Shared[string, []Volume]
	// A write does not invalidate these. See plan_lookup.go and volume_index.go.
	lookups           transport.Shared[string, []wire.Object]
	guestsAtStart     transport.Shared[string, []Guest]
	volumeIndexes     transport.Shared[string, volumeIndex]
	attached, planned sync.Map
	memory            memoryLedger
	written           sync.Map
	// These are true once the status, or the pool, of some guest has been read without a listing.
	statusReadAlone, poolReadAlone atomic.Bool
}

func (a *responseCache) init(changes func() uint64) {
	a.constants.MaxAge = transport.Forever
	a.lookups.MaxAge = transport.Forever
	a.guestsAtStart.MaxAge = transport.Forever
	a.volumeIndexes.MaxAge = volumeIndexMaxAge
	keepUntilWrite(&a.lists, changes)
	keepUntilWrite(&a.guests, changes)
	keepUntilWrite(&a.permissions, changes)
	keepUntilWrite(&a.volumes, changes)
}

func keepUntilWrite[V any](shared *transport.Shared[string, V], changes func() uint64) {
	shared.Epoch = changes
	shared.MaxAge = listingMaxAge
}

func cacheKey(path Path, query wire.Object) string {
	return path.String() + "?" + queryOf(query).Encode()
}

// SharedList is like [Client.List], but all callers share one response until the next write. They must not
// change the result, and must not use it to poll.
func (c *Client) SharedList(ctx context.Context, path Path, query wire.Object) ([]wire.Object, error) {
	return c.cache.lists.Get(ctx, cacheKey(path, query), func(ctx context.Context) ([]wire.Object, error) {
		return c.List(ctx, path, query)
	})
}
