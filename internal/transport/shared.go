package transport

import (
	"context"
	"sync"
	"time"
)

// Forever is the MaxAge of a result that stays valid until the epoch changes.
const Forever = time.Duration(1<<63 - 1)

// Shared lets callers share the result of one read for each key. Callers must not change that result. Errors
// are never cached.
type Shared[K comparable, V any] struct {
	// Epoch returns a number that changes when earlier results may be stale; it is usually [Client.Writes]. A
	// caller never gets a read that began in another epoch. Leave it nil for data that no write changes.
	Epoch func() uint64
	// MaxAge is how long a finished read is still served. With zero, only
	// callers that arrive while it runs share it.
	MaxAge time.Duration

	mu      sync.Mutex
	flights map[K]*flight[V]
}

type flight[V any] struct {
	epoch uint64
	done  chan struct{}

	// Set before done is closed.
	value     V
	err       error
	abandoned bool // the reader's context ended, so the other callers must read again
	ended     time.Time
}

// Get returns the result of read, or of another caller's read of the same key.
func (s *Shared[K, V]) Get(ctx context.Context, key K, read func(context.Context) (V, error)) (V, error) {
	for {
		f, isReader := s.join(key)
		if isReader {
			f.value, f.err = read(ctx)
			f.abandoned = f.err != nil && ctx.Err() != nil
			f.ended = time.Now()
			close(f.done)
			return f.value, f.err
		}
		select {
		case <-f.done:
			if !f.abandoned {
				return f.value, f.err
			}
		case <-ctx.Done():
			var none V
			return none, ctx.Err()
		}
	}
}

// Forget drops all results, so that later callers read again. Call it when background work ends.
func (s *Shared[K, V]) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.flights)
}

func (s *Shared[K, V]) join(key K) (f *flight[V], isReader bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var epoch uint64
	if s.Epoch != nil {
		epoch = s.Epoch()
	}
	if f := s.flights[key]; f != nil && f.epoch == epoch && f.usable(s.MaxAge) {
		return f, false
	}
	if s.flights == nil {
		s.flights = map[K]*flight[V]{}
	}
	s.flights[key] = &flight[V]{epoch: epoch, done: make(chan struct{})}
	return s.flights[key], true
}

func (f *flight[V]) usable(maxAge time.Duration) bool {
	select {
	case <-f.done:
		return f.err == nil && time.Since(f.ended) < maxAge
	default:
		return true
	}
}
