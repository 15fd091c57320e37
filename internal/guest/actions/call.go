package actions

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
)

const (
	timeoutArgument         = "timeout"
	shutdownTimeoutArgument = "shutdown_timeout"
	forceStopArgument       = "force_stop"
	ignoreGroupArgument     = "ignore_restart_group"

	defaultShutdownTimeout = "5m"
	// addressTimeout bounds the wait for the address of a group's member that had one before it went down.
	addressTimeout = 5 * time.Minute
)

// GroupArguments are those of an action that calls [Call.InTurn].
func GroupArguments() Arguments {
	return Arguments{ignoreGroupArgument: Flag("Takes the guest down even while another member of its " +
		"`restart_group` is down or restarting.")}
}

func shutdownArguments() Arguments {
	return Join(GroupArguments(), Arguments{
		shutdownTimeoutArgument: Text("How long the guest gets to shut down. Defaults to `" + defaultShutdownTimeout + "`."),
		forceStopArgument:       Flag("Cuts the power if the guest still runs after `shutdown_timeout`."),
	})
}

// Call is one plan or invocation of an action.
type Call[G Guest] struct {
	Guest G
	// Arguments are all known, and the timeouts have their defaults.
	Arguments tfvalue.Object

	engine   Engine
	groups   *guest.Groups
	progress func(message string)
}

// Report shows progress, in a sentence that starts with the guest's name.
func (c *Call[G]) Report(format string, args ...any) {
	c.progress(strings.TrimSpace(c.Guest.Label() + " " + fmt.Sprintf(format, args...)))
}

// Warn adds a warning whose summary starts with the guest's name.
func (c *Call[G]) Warn(ctx context.Context, summary, detail string) {
	generic.Warn(ctx, c.Guest.Label()+" "+summary, detail)
}

// Allow returns a context in which the guard permits these effects on the guest itself.
func (c *Call[G]) Allow(ctx context.Context, kinds ...effect.Kind) context.Context {
	for _, kind := range kinds {
		ctx = effect.Allow(ctx, effect.Effect{Kind: kind, ID: c.Guest.Status().ID})
	}
	return ctx
}

// IsUp reports whether the guest was running or paused when it was last seen.
func (c *Call[G]) IsUp() bool { return c.Guest.Status().Power != guest.Stopped }

func (c *Call[G]) duration(argument string) time.Duration {
	d, _ := time.ParseDuration(c.Arguments.String(argument)) // It has been validated.
	return d
}

// Step runs one step within the action's timeout.
func (c *Call[G]) Step(ctx context.Context, step func(context.Context) error) error {
	return within(ctx, c.duration(timeoutArgument), step)
}

func within(ctx context.Context, limit time.Duration, step func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := step(bounded)
	if err != nil && bounded.Err() != nil && ctx.Err() == nil {
		return fmt.Errorf("%w. The action's %s sets that limit", err, timeoutArgument)
	}
	return err
}

// Alone runs work while nothing else in this run works on the guest. The guest's power is read first.
func (c *Call[G]) Alone(ctx context.Context, work func() error) error {
	unlock, err := c.engine.Lock(ctx, c.Guest.Status().ID)
	if err != nil {
		return err
	}
	defer unlock()
	err = c.Step(ctx, func(ctx context.Context) error {
		_, err := c.Guest.ReadPower(ctx)
		return err
	})
	if err != nil {
		return err
	}
	return work()
}

// InTurn is [Call.Alone] for work that takes the guest down. A running member of a restart group waits for
// its turn, and stays up while another member is down. The turn lasts until a guest that runs again has an
// address, if it had one before.
func (c *Call[G]) InTurn(ctx context.Context, work func() error) error {
	status := c.Guest.Status()
	if status.Power != guest.Running || len(status.Marks) == 0 || c.Arguments.Bool(ignoreGroupArgument) {
		return c.Alone(ctx, work)
	}
	began := false
	members := []guest.Member{{Status: status, Name: c.Guest.Label()}}
	err := c.groups.InTurn(ctx, members, c.Guest.Members, func() error {
		began = true
		return c.Alone(ctx, func() error {
			before, _ := c.Guest.Addresses(ctx) // A guest that cannot tell is not waited for.
			if err := work(); err != nil || len(before) == 0 || !c.IsUp() {
				return err
			}
			return c.awaitAddress(ctx)
		})
	})
	if err != nil && !began && ctx.Err() == nil {
		return fmt.Errorf("%w. To go ahead anyway, set %s = true", err, ignoreGroupArgument)
	}
	return err
}

func (c *Call[G]) awaitAddress(ctx context.Context) error {
	c.Report("runs, and its group waits for its address")
	addressWait := guest.AddressWait{Timeout: min(addressTimeout, c.duration(timeoutArgument)), Ask: c.Guest.Addresses}
	if !addressWait.Wait(ctx, c.Guest.Label()) {
		return errors.New("it runs again, but has not reported an address, so its restart_group does not go on")
	}
	return nil
}

func (c *Call[G]) start(ctx context.Context) error {
	c.Report("is starting")
	if err := c.Step(c.Allow(ctx, effect.Start), c.Guest.Start); err != nil {
		return fmt.Errorf("could not start it: %w", err)
	}
	c.Report("is running")
	return nil
}

func (c *Call[G]) shutDown(ctx context.Context, restarting bool) error {
	how := guest.StopOptions{Force: c.Arguments.Bool(forceStopArgument), Restarting: restarting}
	ctx = c.Allow(ctx, effect.Stop)
	if how.Force {
		ctx = c.Allow(ctx, effect.PowerOff)
	}
	if c.Guest.Status().Power == guest.Paused {
		ctx = c.Allow(ctx, effect.Start) // A paused guest cannot hear the request.
	}
	c.Report("is shutting down")
	limit := c.duration(timeoutArgument) + c.duration(shutdownTimeoutArgument)
	if err := within(ctx, limit, func(ctx context.Context) error { return c.Guest.Stop(ctx, how) }); err != nil {
		return fmt.Errorf("could not shut it down: %w", err)
	}
	c.Report("is down")
	return nil
}
