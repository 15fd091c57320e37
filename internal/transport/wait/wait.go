// Package wait provides the polling loop that all waits use. A wait is limited by its context. It polls often
// at first and then backs off, so that long work costs few requests. A run that waits for many things saves
// more with [Paces], which learns when to ask, and [Batch], which asks about many things at once.
package wait

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	shortestPause = 40 * time.Millisecond
	longestPause  = 5 * time.Second

	// A pause is this fraction of the time waited so far, which bounds how
	// late the end of the work is noticed relative to its length.
	pauseDivisor = 4
)

// Error reports a wait that its context ended. It matches the context's error
// and the last fault under errors.Is and errors.As.
type Error struct {
	What   string        // what was awaited
	Waited time.Duration // for how long
	Last   error         // the last fault or state seen, if any
	Cause  error         // the context's error
}

func (e *Error) Error() string {
	verb := "timed out"
	if errors.Is(e.Cause, context.Canceled) {
		verb = "interrupted"
	}
	text := fmt.Sprintf("%s after %s waiting for %s", verb, e.Waited.Round(100*time.Millisecond), e.What)
	if e.Last != nil {
		text += ": " + e.Last.Error()
	}
	return text
}

// Unwrap returns the context's error and the last fault.
func (e *Error) Unwrap() []error {
	if e.Last == nil {
		return []error{e.Cause}
	}
	return []error{e.Cause, e.Last}
}

type notYet struct{ error }

// NotYet returns the error with which a check tells [Until] to keep waiting. The text says why, and is added
// to the final error if the wait times out.
func NotYet(format string, args ...any) error {
	return notYet{fmt.Errorf(format, args...)}
}

// Check reports whether a wait is over.
type Check = func(context.Context) (done bool, err error)

// Poller is [Until], or a function like it that polls at other times.
type Poller func(ctx context.Context, what string, check Check) error

// Until calls check at once and then repeatedly, until it reports done, fails
// with an error that is not from NotYet, or ctx ends. The text in what
// completes "waiting for", as in `VM "web" to stop`.
func Until(ctx context.Context, what string, check Check) error {
	start := time.Now()
	return poll(ctx, what, check, func() error { return Sleep(ctx, Pause(time.Since(start))) })
}

// AtMost is [Until], but also ends without an error once limit has passed. The last check begins after that,
// because a slow response to an earlier one may be out of date.
func AtMost(ctx context.Context, limit time.Duration, what string, check Check) error {
	deadline := time.Now().Add(limit)
	return Until(ctx, what, func(ctx context.Context) (bool, error) {
		overdue := time.Now().After(deadline)
		done, err := check(ctx)
		return done || overdue, err
	})
}

// poll is Until with any pause between the checks.
func poll(ctx context.Context, what string, check Check, pause func() error) error {
	start := time.Now()
	var last error
	for {
		done, err := check(ctx)
		var pending notYet
		switch {
		case errors.As(err, &pending):
			last = pending.error
		case err == nil && done:
			return nil
		case err != nil && ctx.Err() == nil:
			return err
		case err != nil && errors.As(err, new(*Error)):
			return err // an inner wait says more precisely what timed out
		}
		if err := pause(); err != nil {
			return &Error{What: what, Waited: time.Since(start), Last: last, Cause: err}
		}
	}
}

// Retry calls do until it succeeds, fails with an error that is not transient,
// or ctx ends. The text in what completes "waiting for".
func Retry(ctx context.Context, what string, transient func(error) bool, do func(context.Context) error) error {
	var final error
	err := Until(ctx, what, func(ctx context.Context) (bool, error) {
		err := do(ctx)
		if err != nil && transient(err) {
			return false, notYet{err}
		}
		final = err
		return true, err
	})
	// A call that the context interrupted may have been carried out. Only its own error says so, so keep it.
	var ended *Error
	if final != nil && !errors.As(final, new(*Error)) && errors.As(err, &ended) {
		if ended.Last != nil {
			final = fmt.Errorf("%w; then %w", ended.Last, final)
		}
		ended.Last = final
	}
	return err
}

// Pause returns how long to sleep before the next poll, given the time waited so far.
func Pause(waited time.Duration) time.Duration {
	return min(max(waited/pauseDivisor, shortestPause), longestPause)
}

// Sleep sleeps for d, or returns the error of ctx if that ends first.
func Sleep(ctx context.Context, d time.Duration) error { return sleepUnless(ctx, d, nil) }

// sleepUnless is Sleep, but also returns as soon as wake is closed.
func sleepUnless(ctx context.Context, d time.Duration, wake <-chan struct{}) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	expired, _ := ctx.Value(expiryKey{}).(<-chan struct{})
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-wake:
		return nil
	case <-expired:
		return context.DeadlineExceeded
	case <-ctx.Done():
		return ctx.Err()
	}
}

type expiryKey struct{}

// WithExpiry returns a context in which every wait times out as soon as expired is closed, also
// in contexts that are detached from it. Tests use it to skip to the end of a long outage.
func WithExpiry(ctx context.Context, expired <-chan struct{}) context.Context {
	return context.WithValue(ctx, expiryKey{}, expired)
}
