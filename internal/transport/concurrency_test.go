package transport

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestAQueuedLockObeysItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var locks Locks[string]
		unlock, _ := locks.Lock(t.Context(), "web")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := locks.Lock(ctx, "db"); err != nil {
			t.Errorf("another key: %v", err)
		}
		if _, err := locks.Lock(ctx, "web"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a held key: %v", err)
		}
		time.AfterFunc(time.Second, unlock)
		if _, err := locks.Lock(t.Context(), "web"); err != nil {
			t.Errorf("a released key: %v", err)
		}
	})
}

func TestASharedReadNeverPredatesAWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var writes, reads atomic.Uint64
		shared := Shared[string, uint64]{Epoch: writes.Load}
		expect := func(want uint64) {
			got, _ := shared.Get(t.Context(), "vms", func(context.Context) (uint64, error) {
				reads.Add(1)
				defer time.Sleep(time.Second)
				return writes.Load(), nil
			})
			if got != want {
				t.Errorf("saw %d writes, want %d", got, want)
			}
		}
		go expect(0)
		go expect(0)
		synctest.Wait()
		writes.Add(1)
		expect(1)
		if reads.Load() != 2 {
			t.Errorf("%d reads, want 2", reads.Load())
		}
	})
}

func TestASharedReadOutlivesItsFirstCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var shared Shared[string, bool]
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go func() {
			_, _ = shared.Get(ctx, "vms", func(ctx context.Context) (bool, error) {
				<-ctx.Done()
				return false, ctx.Err()
			})
		}()
		synctest.Wait()
		if ok, err := shared.Get(t.Context(), "vms", func(context.Context) (bool, error) { return true, nil }); !ok {
			t.Errorf("got %v", err)
		}
	})
}

func TestTheLimitShrinksWhileTheEngineIsBusyAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var inFlight atomic.Int64
		outcome := Busy
		send := withLimit(4, func(*http.Request) (*response, error) {
			inFlight.Add(1)
			defer inFlight.Add(-1)
			time.Sleep(time.Second)
			return &response{outcome: outcome}, nil
		})
		burst := func() int64 {
			for range 6 {
				go func() { _, _ = send(httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)) }()
			}
			synctest.Wait()
			defer time.Sleep(time.Minute)
			return inFlight.Load()
		}
		calm := burst()
		outcome = Final
		busy := burst()
		recovered := burst()
		if calm != 4 || busy != 1 || recovered != 4 {
			t.Errorf("in flight: %d, %d, %d; want 4, 1, 4", calm, busy, recovered)
		}
	})
}
