package transport

import (
	"context"
	"sync"
)

// Locks queues work by key, such as the writes to one VM. The zero value is ready.
type Locks[K comparable] struct {
	mu   sync.Mutex
	held map[K]chan struct{} // closed on unlock
}

// Lock waits until key is free or ctx ends. It is not reentrant.
func (l *Locks[K]) Lock(ctx context.Context, key K) (unlock func(), err error) {
	for {
		released, taken := l.take(key)
		if taken {
			return sync.OnceFunc(func() { l.release(key) }), nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (l *Locks[K]) take(key K) (released <-chan struct{}, taken bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if released, busy := l.held[key]; busy {
		return released, false
	}
	if l.held == nil {
		l.held = map[K]chan struct{}{}
	}
	l.held[key] = make(chan struct{})
	return nil, true
}

func (l *Locks[K]) release(key K) {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.held[key])
	delete(l.held, key)
}
