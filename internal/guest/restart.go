package guest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/transport/wait"
)

const (
	// recoveryTimeout bounds starting a guest again after its restart failed or was interrupted.
	recoveryTimeout = 2 * time.Minute
	// recoveryReads is how many reads of its power may fail before the start is left to the next apply.
	recoveryReads = 3
)

// restart makes the changes around one restart, or around the start that is left of one.
// Bounded has what is left of the update's timeout.
func (u *update[S]) restart(ctx, bounded context.Context, steps Steps[S]) error {
	if err := u.runBeforeShutdown(ctx, bounded, steps.Where(isPreparation)); err != nil {
		return err
	}
	steps = steps.Without(isPreparation)
	if u.private.Owed == "" {
		u.private.Owed = owedRestart
	}
	u.private.Unready = u.checksRestart()
	// A killed run saves nothing, so the marks come first: they are all that the next plan would have.
	if err := u.setMarks(bounded, true); err != nil {
		return err
	}

	whileDown := u.runSteps(steps.Where(isOffline))
	switch {
	case u.takesSnapshot():
		// An engine applies queued changes when the guest stops, which would put them into the snapshot.
		whileDown = u.snapshotAndChange
	case u.session.Status().Power == Stopped:
		whileDown = u.runSteps(steps)
	default:
		if err := u.runBeforeShutdown(ctx, bounded, steps.Without(isOffline)); err != nil {
			return err
		}
	}
	if bounded.Err() != nil {
		return fmt.Errorf("it was not shut down: %w", context.Cause(bounded))
	}

	u.private.Owed = owedStart
	err := u.runPhases(ctx, u.stopUnlessDown, whileDown, u.start)
	switch {
	case err != nil:
	case u.private.Unready:
		err = u.confirmReady(ctx)
	default:
		err = u.runPhases(ctx, u.clearRestartMark, u.warnUnlessReady)
	}
	err = u.recover(ctx, err)
	if u.takesSnapshot() && ctx.Err() == nil {
		if err := u.pruneSnapshots(ctx); err != nil {
			u.warn("keeps more snapshots than snapshots_before_restart", "The next update tries again: "+err.Error())
		}
	}
	return err
}

// runBeforeShutdown runs steps while the guest still serves, and then checks its group's quorum again.
// Copying or moving a disk takes minutes, in which another member may have gone down.
func (u *update[S]) runBeforeShutdown(ctx, bounded context.Context, steps Steps[S]) error {
	if len(steps) == 0 {
		return nil
	}
	if err := steps.Run(bounded, u.session); err != nil {
		return err
	}
	return u.awaitQuorum(ctx, bounded)
}

// checksRestart reports whether a restart fails unless the guest is ready afterwards.
func (u *update[S]) checksRestart() bool {
	return u.owesReadyCheck() || !u.Planned.Null(readyCheckAttribute) || u.plans(effect.Rollback)
}

// phase is one part of a restart.
type phase func(context.Context) error

// runPhases gives each phase the whole timeout, so that no shutdown begins without the time to finish.
func (u *update[S]) runPhases(ctx context.Context, phases ...phase) error {
	for _, run := range phases {
		bounded, cancel := u.withTimeout(ctx, "update")
		err := run(bounded)
		cancel()
		if err != nil {
			return err
		}
	}
	return nil
}

func (u *update[S]) runSteps(steps Steps[S]) phase {
	return func(ctx context.Context) error { return steps.Run(ctx, u.session) }
}

func (u *update[S]) stopUnlessDown(ctx context.Context) error {
	if u.session.Status().Power == Stopped {
		return nil
	}
	err := u.stop(ctx, true)
	u.stopFailed = err != nil
	return err
}

func (u *update[S]) clearRestartMark(ctx context.Context) error { return u.setMarks(ctx, false) }

// confirmReady waits until the running guest is ready, and then lets its group go on.
func (u *update[S]) confirmReady(ctx context.Context) error {
	if err := u.awaitReady(ctx); err != nil {
		return fmt.Errorf("it is not ready after its restart: %w", err)
	}
	u.private.Unready = false
	return u.runPhases(ctx, u.clearRestartMark)
}

// recover does what it can for a guest whose restart has failed, and adds what it did to the failure.
func (u *update[S]) recover(ctx context.Context, failure error) error {
	if failure == nil || errors.Is(failure, ErrStillRunning) {
		return failure
	}
	// Neither Ctrl-C nor a failed read of a guest that has started says anything against the change.
	didNotComeBack := u.private.Owed == owedStart || errors.As(failure, new(notReadyError))
	if u.plans(effect.Rollback) && didNotComeBack && ctx.Err() == nil {
		outcome, err := u.rollBack(ctx)
		if err == nil {
			return errors.Join(failure, errors.New(outcome))
		}
		failure = errors.Join(failure, fmt.Errorf("The rollback failed too: %w", err))
	}
	if u.private.Owed != owedStart || errors.Is(failure, ErrMustStayDown) {
		return failure
	}
	return errors.Join(failure, u.startAfterFailure(ctx))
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
	if power == Stopped {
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
