package actions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/transport/wait"
)

const (
	// recoveryTimeout is how long an outage may outlast the shutdown_timeout of a guest that is to be started again.
	recoveryTimeout = 2 * time.Minute
	// interruptDelay lets a shutdown request get its response after Ctrl-C. If the request were cancelled, the
	// engine might carry it out after the action has found the guest running.
	interruptDelay = 10 * time.Second
)

// whileDown shuts the guest down, runs work and starts the guest again, even after a failure or Ctrl-C.
// A guest that is down already stays down.
func (c *Call[G]) whileDown(ctx context.Context, work func() error) error {
	if !c.IsUp() {
		return work()
	}
	c.markRestart(ctx, true)
	err := c.shutDownToRestart(ctx)
	if errors.Is(err, guest.ErrStillRunning) {
		return err // The mark stays, since the guest may yet go down.
	}
	if err == nil {
		err = work()
	}
	if startErr := c.startAgain(context.WithoutCancel(ctx)); startErr != nil {
		return errors.Join(err, fmt.Errorf("It may be down. To start it, apply its resource, "+
			`or invoke the power action with operation = "start". The last attempt failed: %w`, startErr))
	}
	if err != nil {
		return errors.Join(err, errors.New("It is running."))
	}
	return nil
}

func (c *Call[G]) shutDownToRestart(ctx context.Context) error {
	if ctx.Err() != nil {
		return fmt.Errorf("it was not shut down: %w", context.Cause(ctx))
	}
	delayed, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(interruptDelay, cancel) })
	defer stop()
	return c.shutDown(delayed, true)
}

// markRestart records on the engine whether a restart is under way, so that the next plan of the guest's resource
// finishes one that the action could not. A login that may not write marks can still use the action.
func (c *Call[G]) markRestart(ctx context.Context, restarting bool) {
	status := c.Guest.Status()
	marks := status.MarksForAction(restarting)
	if slices.Equal(marks, status.Marks) {
		return
	}
	if err := c.Step(ctx, func(ctx context.Context) error { return c.Guest.SetMarks(ctx, marks) }); err != nil {
		tflog.Warn(ctx, "Could not update the guest's marks", map[string]any{"error": err.Error()})
	}
}

// startAgain is [Call.startIfDown] with a second attempt, before which it waits for an outage to end.
func (c *Call[G]) startAgain(ctx context.Context) error {
	if c.startIfDown(ctx) == nil {
		return nil
	}
	bounded, cancel := context.WithTimeout(ctx, c.duration(shutdownTimeoutArgument)+recoveryTimeout)
	defer cancel()
	err := wait.Until(bounded, "the engine to report its power", func(ctx context.Context) (bool, error) {
		power, err := c.Guest.ReadPower(ctx)
		if err != nil && !errors.Is(err, guest.ErrGone) && !errors.Is(err, generic.ErrNotFound) {
			return false, wait.NotYet("%w", err)
		}
		return power != guest.Stopping, err
	})
	if err != nil {
		return err
	}
	return c.startIfDown(ctx)
}

// startIfDown waits for a shutdown that is under way, and starts the guest unless it runs.
func (c *Call[G]) startIfDown(ctx context.Context) error {
	err := c.Step(ctx, func(ctx context.Context) error {
		return wait.Until(ctx, "its shutdown to end", func(ctx context.Context) (bool, error) {
			power, err := c.Guest.ReadPower(ctx)
			return power != guest.Stopping, err
		})
	})
	if err == nil && c.Guest.Status().Power != guest.Running {
		err = c.start(ctx)
	}
	if err == nil {
		c.markRestart(ctx, false)
	}
	return err
}
