package wait

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// firstReductionDivisor sets the first reduction of an expected duration, as a fraction of it.
	firstReductionDivisor = 64
	// overdueDivisor sets the shortest pause once work is overdue, as a fraction of its expected duration.
	overdueDivisor = 50
	// mostFollowers bounds how many other waits speed up the polls of the first one.
	mostFollowers = 7
)

// Paces learns how long each kind of work takes in this run, so that a wait first asks when the work should be
// done. Until a duration is known, only the first wait of a kind polls often, and the others follow its result.
// No pause is longer than one of [Until]. The zero value is ready.
type Paces struct {
	mu    sync.Mutex
	kinds map[string]*pace
}

// pace is what is known of one kind of work.
type pace struct {
	// measured is closed when the first wait has ended.
	measured     chan struct{}
	markMeasured func()
	// followers counts the waits after the first.
	followers atomic.Int64

	mu       sync.Mutex
	expected time.Duration
	changed  time.Time
	// reduction is taken off expected when work has already ended by then. It doubles each time, so that
	// the pace adapts soon if the work becomes faster.
	reduction time.Duration
}

// For returns the poller for work of a kind that began at started.
func (p *Paces) For(kind string, started time.Time) Poller {
	return func(ctx context.Context, what string, check Check) error {
		known, first := p.find(kind)
		defer known.markMeasured()
		if first {
			return known.measure(ctx, what, check, started, func() error { return Sleep(ctx, known.firstPause(started)) })
		}
		known.followers.Add(1)
		pause := func() error { return known.pause(ctx, started) }
		if known.mayBeRunning(started) {
			_ = pause() // The poll reports a context that has ended.
		}
		return known.measure(ctx, what, check, started, pause)
	}
}

func (p *Paces) find(kind string) (known *pace, first bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if known = p.kinds[kind]; known != nil {
		return known, false
	}
	if p.kinds == nil {
		p.kinds = map[string]*pace{}
	}
	known = &pace{measured: make(chan struct{})}
	known.markMeasured = sync.OnceFunc(func() { close(known.measured) })
	p.kinds[kind] = known
	return known, true
}

// duration returns the expected duration, if any work has ended yet.
func (p *pace) duration() (expected time.Duration, measured bool) {
	select {
	case <-p.measured:
	default:
		return 0, false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.expected, true
}

func (p *pace) mayBeRunning(started time.Time) bool {
	expected, measured := p.duration()
	return !measured || time.Since(started) < expected
}

// firstPause returns the pause of the first wait. While others follow it, its lateness delays them all, so it
// makes some of the polls that they save.
func (p *pace) firstPause(started time.Time) time.Duration {
	alone := Pause(time.Since(started))
	if _, measured := p.duration(); measured {
		return alone
	}
	return max(alone/time.Duration(1+min(p.followers.Load(), mostFollowers)), shortestPause)
}

// pause sleeps until the next poll is due.
func (p *pace) pause(ctx context.Context, started time.Time) error {
	// Other work's duration is only a guess, which must not use up the time of this one.
	longest := longestPause
	if deadline, has := ctx.Deadline(); has {
		longest = min(longest, max(time.Until(deadline)/2, shortestPause))
	}
	expected, measured := p.duration()
	if !measured {
		begin := time.Now()
		if err := sleepUnless(ctx, longest, p.measured); err != nil {
			return err
		}
		expected, _ = p.duration()
		return Sleep(ctx, min(expected-time.Since(started), longest-time.Since(begin)))
	}
	overdue := time.Since(started) - expected
	if overdue < 0 {
		return Sleep(ctx, min(-overdue, longest))
	}
	return Sleep(ctx, min(max(Pause(overdue), expected/overdueDivisor), longest))
}

// measure polls, and learns from the ages at which the work was last seen running and first seen done.
func (p *pace) measure(ctx context.Context, what string, check Check, started time.Time, pause func() error) error {
	var running, ended time.Duration
	err := poll(ctx, what, func(ctx context.Context) (bool, error) {
		running, ended = ended, time.Since(started)
		return check(ctx)
	}, pause)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch onTime := running < p.expected && ended >= p.expected; {
	case onTime && !started.Before(p.changed):
		// It may have been done earlier. Work that ran side by side counts once.
		p.expected = max(0, p.expected-p.reduction)
		p.reduction = min(2*p.reduction, longestPause)
		p.changed = time.Now()
	case !onTime && (running > 0 || ended < p.expected):
		p.expected = (running + ended) / 2
		p.reduction = p.expected / firstReductionDivisor
		p.changed = time.Now()
	}
	return nil
}
