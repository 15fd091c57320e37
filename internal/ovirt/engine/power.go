package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// DefaultShutdownTimeout is how long a guest gets to shut down, unless told otherwise.
const DefaultShutdownTimeout = 5 * time.Minute

// nextRunGrace bounds the wait for a stopped VM's pending changes to be
// applied. The engine skips that when another update holds the lock.
const nextRunGrace = 30 * time.Second

// lateStopGrace is how long a slow engine gets to carry out a stop before the request is sent again.
const lateStopGrace = 5 * time.Second

// ErrShutdownTimeout is a guest that did not shut down in time and still runs.
var ErrShutdownTimeout = errors.New("the guest did not shut down")

// StartVM starts or resumes a VM, and waits until it is up. The action may be
// nil. A VM that runs already is no error.
func (c *Client) StartVM(ctx context.Context, id string, action wire.Object) (wire.Object, error) {
	ctx = Track(ctx)
	vm, err := c.start(ctx, id, action)
	if err == nil && vm.String("status") == VMPaused && vm.Bool("start_paused") {
		vm, err = c.start(ctx, id, nil)
	}
	if err == nil && vm.String("status") != VMUp {
		err = withReason(fmt.Sprintf("VM %q did not start and is %s", vm.String("name"), vm.String("status")), c.startFailure(ctx, vm))
	}
	return vm, err
}

// start asks for a start and returns the VM once that has ended, well or not.
func (c *Client) start(ctx context.Context, id string, action wire.Object) (wire.Object, error) {
	err := c.sendPowerAction(ctx, opStartVM, id, action, VMUp, "wait_for_launch", "powering_up", "restoring_state")
	if err != nil {
		return nil, err
	}
	jobEnded := false
	return c.waitForVM(ctx, id, "VM "+id+" to start", func(vm wire.Object) (bool, error) {
		status := vm.String("status")
		if status == VMUp || Passing(status) || jobEnded {
			return !Passing(status), nil
		}
		jobEnded = vm.Bool("start_paused") && status == VMPaused || !c.JobRunning(ctx)
		return false, nil
	})
}

// startFailure adds the VM's last complaint, as those of a host lack the correlation id.
func (c *Client) startFailure(ctx context.Context, vm wire.Object) string {
	reason := c.FailureReason(ctx)
	if latest := c.problemEvents(ctx, searchTerm("event_vm", vm.String("name"))); reason == "" && len(latest) > 0 {
		return latest[0]
	}
	return reason
}

// sendPowerAction sends a power action, unless a refusal or a lost answer turns out to
// leave the VM in one of the statuses that the action leads to.
func (c *Client) sendPowerAction(ctx context.Context, op, id string, action wire.Object, leadsTo ...string) error {
	if action == nil {
		action = wire.Object{}
	}
	underWay := func(ctx context.Context) (wire.Object, error) {
		vm, err := c.VM(ctx, id, nil)
		if !slices.Contains(leadsTo, vm.String("status")) {
			return nil, err
		}
		return vm, nil
	}
	findResult := underWay
	if op != opStartVM {
		findResult = waitForLateStop(id, underWay)
	}
	_, err := c.RetryOnVMStatus(ctx, id, func() (wire.Object, error) {
		response, err := c.Post(ctx, Call{Op: op, Args: []string{id}, Body: action}, findResult)
		if errors.As(err, new(*Fault)) {
			if vm, _ := underWay(ctx); vm != nil {
				return vm, nil
			}
		}
		return response, err
	})
	return err
}

// waitForLateStop gives a stop whose response was lost some time to take effect. If it were sent again
// at once, the first request could arrive after the VM has been started again.
func waitForLateStop(id string, underWay LookupFunc) LookupFunc {
	return func(ctx context.Context) (vm wire.Object, err error) {
		giveUp := time.Now().Add(lateStopGrace)
		err = wait.Until(ctx, "VM "+id+" to begin stopping", func(ctx context.Context) (bool, error) {
			vm, err = underWay(ctx)
			return vm != nil || time.Now().After(giveUp), err
		})
		if err == nil && vm == nil {
			generic.Warn(ctx, "A request to stop VM "+id+" got no response",
				"It showed no effect, so it was sent again. If the engine still carries out the first one, "+
					"the VM may stop once more; check that it runs if it should.")
		}
		return vm, err
	}
}

// StopOptions says how a VM may be stopped.
type StopOptions struct {
	// Timeout is how long a clean shutdown may take.
	Timeout time.Duration
	// Force cuts the power when the guest cannot be shut down in that time.
	Force bool
	// PowerOff cuts the power without asking the guest.
	PowerOff bool
	// DuringBackup stops the VM without waiting for a running backup.
	DuringBackup bool
}

// StopVM stops a VM, and waits until it is down and its pending changes are applied.
func (c *Client) StopVM(ctx context.Context, id string, options StopOptions) error {
	action := wire.Object{}
	if options.DuringBackup {
		action.Set("force", true)
	}
	var vm wire.Object
	var err error
	if !options.PowerOff {
		vm, err = c.shutDown(ctx, id, action, cmp.Or(options.Timeout, DefaultShutdownTimeout))
	}
	if options.PowerOff || (options.Force && errors.Is(err, ErrShutdownTimeout)) {
		if err = c.sendPowerAction(ctx, opStopVM, id, action, VMDown); err == nil {
			vm, err = c.waitUntilDown(ctx, id)
		}
	}
	if err != nil || !vm.Bool("next_run_configuration_exists") {
		return err
	}
	giveUp := time.Now().Add(nextRunGrace)
	_, err = c.waitForVM(ctx, id, "the pending changes of VM "+id+" to be applied", func(vm wire.Object) (bool, error) {
		return !vm.Bool("next_run_configuration_exists") || time.Now().After(giveUp), nil
	})
	return err
}

// shutDown asks the guest to shut down. In any status but up the engine would
// cut the power instead, so the VM is brought there first.
func (c *Client) shutDown(ctx context.Context, id string, action wire.Object, timeout time.Duration) (wire.Object, error) {
	vm, err := c.waitForVM(ctx, id, "VM "+id+" to be ready for a shutdown", func(vm wire.Object) (bool, error) {
		return !Passing(vm.String("status")) || vm.String("status") == "powering_down", nil
	})
	status, name := vm.String("status"), vm.String("name")
	switch {
	case err != nil || status == VMDown:
		return vm, err
	case Unreachable(status):
		return vm, fmt.Errorf("%w: VM %q is %s", ErrShutdownTimeout, name, status)
	case status == VMPaused || status == VMSuspended:
		if err := effect.Check(ctx, effect.Stop, id); err != nil {
			return vm, err
		}
		// Resuming it is a part of the planned stop.
		resuming := effect.Allow(ctx, effect.Effect{Kind: effect.Start, ID: id})
		if _, err := c.StartVM(resuming, id, nil); err != nil {
			return vm, fmt.Errorf("%w: it had to be resumed first, but %w", ErrShutdownTimeout, err)
		}
	}
	if err := c.sendPowerAction(ctx, opShutdownVM, id, action, VMDown, "powering_down"); err != nil {
		return vm, err
	}
	shutdownCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	vm, err = c.waitUntilDown(shutdownCtx, id)
	if err != nil && shutdownCtx.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("%w: VM %q still runs after %s", ErrShutdownTimeout, name, timeout)
	}
	return vm, err
}

func (c *Client) waitUntilDown(ctx context.Context, id string) (wire.Object, error) {
	return c.waitForVM(ctx, id, "VM "+id+" to stop", func(vm wire.Object) (bool, error) {
		return vm.String("status") == VMDown, nil
	})
}
