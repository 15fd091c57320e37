package guest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/virtform/virtform/internal/transport/wait"
)

const (
	// recoveryTimeout bounds starting a guest again after its restart failed or was interrupted.
	recoveryTimeout = 2 * time.Minute
	// recoveryReads is how many reads of its power may fail before the start is left to the next apply.
	recoveryReads = 3
)

// restart makes the changes around one restart. Bounded has what is left of the update's timeout.
func (u *update[S]) restart(ctx, bounded context.Context, steps Steps[S]) error {
	if u.private.Owed == "" {
		u.private.Owed = owedRestart
	}
	// A killed run saves nothing, so the mark comes first: it is all that the next plan would have.
	if err := u.setMarks(bounded, true); err != nil {
		return err
	}
	online := steps.Where(func(step Step[S]) bool { return !isOffline(step) })
	if err := online.Run(bounded, u.session); err != nil {
		return err
	}
	if bounded.Err() != nil {
		return fmt.Errorf("it was not shut down: %w", context.Cause(bounded))
	}

	u.private.Owed = owedStart
	err := u.stopAndStart(ctx, steps.Where(isOffline))
	if err != nil && !errors.Is(err, ErrStillRunning) && !errors.Is(err, ErrMustStayDown) {
		err = errors.Join(err, u.startAfterFailure(ctx))
	}
	if err != nil {
		return err
	}
	bounded, cancel := u.withTimeout(ctx, "update")
	defer cancel()
	return errors.Join(u.setMarks(bounded, false), u.waitUntilReady(bounded))
}

// stopAndStart gives each phase the whole timeout, so that no shutdown begins without the time to finish.
func (u *update[S]) stopAndStart(ctx context.Context, offline Steps[S]) error {
	stop := func(ctx context.Context) error { return u.stop(ctx, true) }
	runOffline := func(ctx context.Context) error { return offline.Run(ctx, u.session) }
	for _, phase := range []func(context.Context) error{stop, runOffline, u.start} {
		bounded, cancel := u.withTimeout(ctx, "update")
		err := phase(bounded)
		cancel()
		if err != nil {
			return err
		}
	}
	return nil
}

// ErrMustStayDown is a failed step after which the guest must not run, as when its disk is not back yet.
var ErrMustStayDown = errors.New("it was left stopped, and the next apply finishes its restart")

// startAfterFailure starts the guest if a restart that failed has left it down, even after Ctrl-C.
func (u *update[S]) startAfterFailure(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recoveryTimeout)
	defer cancel()
	power, err := u.awaitShutdown(ctx)
	if err == nil && power == Stopped {
		err = u.start(ctx)
	}
	if err != nil {
		return fmt.Errorf("It may be down, and the next apply will start it if so. A further attempt failed: %w", err)
	}
	if u.started {
		return errors.Join(errors.New("It was started again."), u.setMarks(ctx, false))
	}
	return nil
}

// awaitShutdown returns the guest's power once no shutdown is under way.
func (u *update[S]) awaitShutdown(ctx context.Context) (power Power, err error) {
	failures := 0
	err = wait.Until(ctx, "its shutdown to end", func(ctx context.Context) (bool, error) {
		power, err = u.session.ReadPower(ctx)
		if err == nil {
			return power != Stopping, nil
		}
		failures++
		if failures < recoveryReads {
			return false, wait.NotYet("%w", err)
		}
		return false, err
	})
	return power, err
}
