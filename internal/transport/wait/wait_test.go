package wait_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/virtform/virtform/internal/transport/wait"
)

var errLocked = errors.New("locked")

func isLocked(err error) bool { return errors.Is(err, errLocked) }

func TestUntilBacksOffAndNamesWhatItAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		checks := 0
		err := wait.Until(ctx, "the disk", func(context.Context) (bool, error) {
			checks++
			return false, wait.NotYet("it is %s", "locked")
		})
		if want := "timed out after 1m0s waiting for the disk: it is locked"; err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%v does not match the context's error", err)
		}
		if checks < 20 || checks > 50 {
			t.Errorf("asked %d times in a minute", checks)
		}
	})
}

func TestRetry(t *testing.T) {
	permanent := errors.New("no such cluster")
	for name, tc := range map[string]struct {
		results []error // the last one repeats
		want    error
	}{
		"succeeds once the lock is gone":  {[]error{errLocked, errLocked, nil}, nil},
		"stops at a permanent error":      {[]error{errLocked, permanent, nil}, permanent},
		"keeps the last fault on timeout": {[]error{errLocked}, errLocked},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				calls := 0
				err := wait.Retry(ctx, "the lock", isLocked, func(context.Context) error {
					calls++
					return tc.results[min(calls, len(tc.results))-1]
				})
				if !errors.Is(err, tc.want) {
					t.Errorf("got %v, want %v", err, tc.want)
				}
			})
		})
	}
}

func TestRetryKeepsTheErrorOfACallThatWasCutOff(t *testing.T) {
	lost := errors.New("may have acted")
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	err := wait.Retry(ctx, "the lock", isLocked, func(context.Context) error {
		calls++
		if calls == 1 {
			return errLocked
		}
		cancel()
		return lost
	})
	if !errors.Is(err, lost) {
		t.Errorf("got %v, want %v", err, lost)
	}
}
