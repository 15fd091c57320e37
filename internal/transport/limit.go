package transport

import (
	"context"
	"net/http"
	"sync"

	"golang.org/x/sync/semaphore"
)

// limiter bounds the requests in flight. Each busy answer takes its slot out
// of use, down to a single one, and each good answer gives one back.
type limiter struct {
	slots *semaphore.Weighted
	size  int

	mu       sync.Mutex
	withheld int
}

func withLimit(size int, next link) link {
	l := &limiter{slots: semaphore.NewWeighted(int64(size)), size: size}
	return func(req *http.Request) (*answer, error) {
		if err := l.slots.Acquire(req.Context(), 1); err != nil {
			return nil, &Error{Method: req.Method, Path: shownPath(req), Host: req.URL.Host, Err: context.Cause(req.Context())}
		}
		got, err := next(req)
		l.release(err == nil && (got.verdict == Busy || got.verdict == Uncertain))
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
