package transport

import (
	"context"
	"net/http"
	"sync"

	"golang.org/x/sync/semaphore"
)

// limiter limits the number of requests in flight. Each busy response takes one slot out of use, down to a
// single slot, and each other response puts one back.
type limiter struct {
	slots *semaphore.Weighted
	size  int

	mu       sync.Mutex
	withheld int
}

func withLimit(size int, next link) link {
	l := &limiter{slots: semaphore.NewWeighted(int64(size)), size: size}
	return func(req *http.Request) (*response, error) {
		if err := l.slots.Acquire(req.Context(), 1); err != nil {
			cause := context.Cause(req.Context())
			return nil, &Error{Method: req.Method, Path: displayPath(req), Host: req.URL.Host, Err: cause}
		}
		got, err := next(req)
		l.release(err == nil && (got.outcome == Busy || got.outcome == Uncertain))
		return got, err
	}
}

func (l *limiter) release(busy bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case busy && l.withheld < l.size-1:
		l.withheld++
	case !busy && l.withheld > 0:
		l.withheld--
		l.slots.Release(2)
	default:
		l.slots.Release(1)
	}
}
