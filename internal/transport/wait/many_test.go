package wait_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/virtform/virtform/internal/transport/wait"
)

// awaitWork waits for work that takes a given time, and returns the number of polls and how late the end was seen.
func awaitWork(ctx context.Context, t *testing.T, paces *wait.Paces, takes time.Duration) (int, time.Duration) {
	started, polls := time.Now(), 0
	err := paces.For("work", started)(ctx, "the work", func(context.Context) (bool, error) {
		polls++
		return time.Since(started) >= takes, nil
	})
	if err != nil {
		t.Error(err)
	}
	return polls, time.Since(started) - takes
}

func TestSimilarWorkNeedsFewPolls(t *testing.T) {
	for _, takes := range []time.Duration{300 * time.Millisecond, 3 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			const workers, rounds = 10, 20
			var paces wait.Paces
			var polls, lateness atomic.Int64
			var all sync.WaitGroup
			for range workers {
				all.Go(func() {
					for range rounds {
						count, late := awaitWork(t.Context(), t, &paces, takes)
						polls.Add(int64(count))
						lateness.Add(int64(late))
					}
				})
			}
			all.Wait()
			each, late := float64(polls.Load())/workers/rounds, time.Duration(lateness.Load())/workers/rounds
			if each > 2 || late > takes/10 {
				t.Errorf("work of %s took %.2f polls, and its end was seen %s late", takes, each, late)
			}
		})
	}
}

func TestManyFirstWaitsSeeTheEndSoon(t *testing.T) {
	for _, takes := range []time.Duration{3 * time.Second, 10 * time.Second, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			var paces wait.Paces
			var all sync.WaitGroup
			for range 100 {
				all.Go(func() {
					if _, late := awaitWork(t.Context(), t, &paces, takes); late > takes/25 {
						t.Errorf("the end of work of %s was seen %s late", takes, late)
					}
				})
			}
			all.Wait()
		})
	}
}

func TestSlowWorkDelaysFastWorkOnlySoFar(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var paces wait.Paces
		var slow sync.WaitGroup
		slow.Go(func() { awaitWork(t.Context(), t, &paces, time.Hour) })
		synctest.Wait()
		if _, late := awaitWork(t.Context(), t, &paces, time.Second); late > 5*time.Second {
			t.Errorf("beside slow work, the end was seen %s late", late)
		}
		slow.Wait()

		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		awaitWork(ctx, t, &paces, time.Second) // It must not time out.
		var late time.Duration
		for range 10 {
			_, late = awaitWork(t.Context(), t, &paces, 100*time.Millisecond)
		}
		if late > 100*time.Millisecond {
			t.Errorf("after ten fast ones, the end was seen %s late", late)
		}
	})
}

func TestABatchAsksOnceForAllAndNeverWithAnOldResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var batch wait.Batch[time.Time]
		var reads atomic.Int64
		read := func(_ context.Context, keys []string) map[string]time.Time {
			reads.Add(1)
			results := map[string]time.Time{}
			for _, key := range keys {
				results[key] = time.Now()
			}
			delete(results, "missing")
			time.Sleep(time.Second)
			return results
		}
		if _, found := batch.Ask(t.Context(), "alone", read); found || reads.Load() > 0 {
			t.Error("one key was read as a batch")
		}
		var all sync.WaitGroup
		for i := range 40 {
			all.Go(func() {
				time.Sleep(time.Duration(i/20)*120*time.Millisecond + time.Duration(i%20)*time.Millisecond)
				asked := time.Now()
				if readAt, found := batch.Ask(t.Context(), fmt.Sprint(i), read); !found || readAt.Before(asked) {
					t.Errorf("key %d was asked for at %s, and read at %s", i, asked, readAt)
				}
			})
		}
		if _, found := batch.Ask(t.Context(), "missing", read); found {
			t.Error("a key was found that the result lacks")
		}
		all.Wait()
		if reads.Load() != 2 {
			t.Errorf("there were %d reads, want 2", reads.Load())
		}
	})
}

func TestAnInterruptedSenderLeavesTheOthersToAskThemselves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var batch wait.Batch[bool]
		read := func(context.Context, []string) map[string]bool { return map[string]bool{"other": true} }
		batch.Ask(t.Context(), "first", read)
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		go batch.Ask(ctx, "sender", read)
		synctest.Wait()
		if _, found := batch.Ask(t.Context(), "other", read); found {
			t.Error("the round was sent after its sender had been interrupted")
		}
	})
}
