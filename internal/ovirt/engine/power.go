package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// DefaultShutdownTimeout is how long a guest gets to shut down, unless the caller sets a timeout.
const DefaultShutdownTimeout = 5 * time.Minute

// nextRunGrace limits the wait for the engine to apply a stopped VM's pending changes. The engine
// skips that step when another update holds the VM's lock.
const nextRunGrace = 30 * time.Second

// ErrShutdownTimeout means that a guest did not shut down in time and is still running.
var ErrShutdownTimeout = errors.New("the guest did not shut down")

// RunVM starts or resumes a VM and waits until it is up. It succeeds if the VM is already running.
func (c *Client) RunVM(ctx context.Context, id string) (*api.Vm, error) {
	return c.run(ctx, id, nil)
}

// RunAndInitializeVM is [Client.RunVM], but gives the guest its initialization even if the VM has run before.
func (c *Client) RunAndInitializeVM(ctx context.Context, id string) (*api.Vm, error) {
	return c.run(ctx, id, &api.Action{UseInitialization: new(true)})
}

func (c *Client) run(ctx context.Context, id string, action *api.Action) (*api.Vm, error) {
	ctx = TrackWrites(ctx)
	vm, err := c.start(ctx, id, action)
	if err == nil && startedPaused(vm) {
		vm, err = c.start(ctx, id, nil)
	}
	if err == nil && vm.GetStatus() != api.VmStatusUp {
		failure := fmt.Sprintf("VM %q did not start and is %s", vm.GetName(), vm.GetStatus())
		err = withReason(failure, c.startFailure(ctx, vm))
	}
	return vm, err
}

func startedPaused(vm *api.Vm) bool {
	return vm.GetStartPaused() && vm.GetStatus() == api.VmStatusPaused
}

// start requests a start, and returns the VM once the attempt has succeeded or failed.
func (c *Client) start(ctx context.Context, id string, action *api.Action) (*api.Vm, error) {
	starting := c.statusLookup(id,
		api.VmStatusUp, api.VmStatusWaitForLaunch, api.VmStatusPoweringUp, api.VmStatusRestoringState)
	if err := c.sendPowerAction(ctx, id, api.StartVm(id, action), starting, starting); err != nil {
		return nil, err
	}
	jobEnded := false
	return c.waitForVM(ctx, c.AfterWrite(ctx, "start VM"), id, "VM "+id+" to start", func(vm *api.Vm) bool {
		if IsTransitional(vm.GetStatus()) {
			return false
		}
		if vm.GetStatus() == api.VmStatusUp || jobEnded {
			return true
		}
		jobEnded = startedPaused(vm) || !c.JobRunning(ctx)
		return false
	})
}

// startFailure returns the reason for a failed start. A host's events carry no correlation id, so it
// falls back to the VM's latest warning or error.
func (c *Client) startFailure(ctx context.Context, vm *api.Vm) string {
	reason := c.FailureReason(ctx)
	latest := c.problemEvents(ctx, searchTerm("event_vm", vm.GetName()))
	if reason == "" && len(latest) > 0 {
		return latest[0]
	}
	return reason
}

// statusLookup returns a [LookupFunc] that finds the VM only if it has one of these statuses.
func (c *Client) statusLookup(id string, statuses ...api.VmStatus) LookupFunc {
	return func(ctx context.Context) (wire.Object, error) {
		vm, err := c.GetVM(ctx, id)
		if !slices.Contains(statuses, vm.GetStatus()) {
			return nil, err
		}
		return rest.Encode(vm), nil
	}
}

// sendPowerAction sends a power action. After a refusal it calls afterRefusal, and after a lost
// response afterLoss. If that finds the VM, the action is already taking effect and counts as sent.
func (c *Client) sendPowerAction(
	ctx context.Context, id string, action api.Request[*api.Action], afterRefusal, afterLoss LookupFunc,
) error {
	_, err := RetryOnVMStatus(ctx, c, id, func() (wire.Object, error) {
		response, err := c.Post(ctx, action.Call, afterLoss)
		if errors.As(err, new(*Fault)) {
			if vm, _ := afterRefusal(ctx); vm != nil {
				return vm, nil
			}
		}
		return response, err
	})
	return err
}

// sendStop sends a shutdown or a power-off, which leads to one of the given statuses.
func (c *Client) sendStop(
	ctx context.Context, id string, action api.Request[*api.Action], leadsTo ...api.VmStatus,
) error {
	stopping := c.statusLookup(id, leadsTo...)
	afterLoss := allowLate(stopping, "stop VM "+id, "the VM may stop once more; check that it runs if it should")
	return c.sendPowerAction(ctx, id, action, stopping, afterLoss)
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
	vm, err := c.stop(ctx, id, options)
	if err != nil || !vm.GetNextRunConfigurationExists() {
		return err
	}
	deadline := time.Now().Add(nextRunGrace)
	what := "the pending changes of VM " + id + " to be applied"
	_, err = c.waitForVM(ctx, wait.Until, id, what, func(vm *api.Vm) bool {
		return !vm.GetNextRunConfigurationExists() || time.Now().After(deadline)
	})
	return err
}

// stop shuts a VM down or cuts its power, as the options allow, and returns the VM once it is down.
func (c *Client) stop(ctx context.Context, id string, options StopOptions) (*api.Vm, error) {
	ctx = TrackWrites(ctx)
	action := &api.Action{}
	if options.DuringBackup {
		action.Force = new(true)
	}
	if !options.PowerOff {
		vm, err := c.shutDown(ctx, id, action, cmp.Or(options.Timeout, DefaultShutdownTimeout))
		if !options.Force || !errors.Is(err, ErrShutdownTimeout) {
			return vm, err
		}
	}
	if err := c.sendStop(ctx, id, api.StopVm(id, action), api.VmStatusDown); err != nil {
		return nil, err
	}
	return c.waitUntilDown(ctx, id, "power VM off")
}

// shutDown asks the guest to shut down. The engine cuts the power instead if the VM is in any status
// but up, so shutDown first waits for a VM that is busy and resumes one that is paused.
func (c *Client) shutDown(ctx context.Context, id string, action *api.Action, timeout time.Duration) (*api.Vm, error) {
	vm, err := c.waitForVM(ctx, wait.Until, id, "VM "+id+" to be ready for a shutdown", func(vm *api.Vm) bool {
		return !IsTransitional(vm.GetStatus()) || vm.GetStatus() == api.VmStatusPoweringDown
	})
	name := vm.GetName()
	switch status := vm.GetStatus(); {
	case err != nil || status == api.VmStatusDown:
		return vm, err
	case IsUnreachable(status):
		return vm, fmt.Errorf("%w: VM %q is %s", ErrShutdownTimeout, name, status)
	case status == api.VmStatusPaused || status == api.VmStatusSuspended:
		if err := effect.Check(ctx, effect.Stop, id); err != nil {
			return vm, err
		}
		// Resuming the VM is a part of the planned stop.
		resumeCtx := effect.Allow(ctx, effect.Effect{Kind: effect.Start, ID: id})
		if _, err := c.RunVM(resumeCtx, id); err != nil {
			return vm, fmt.Errorf("%w: it had to be resumed first, but %w", ErrShutdownTimeout, err)
		}
	}
	if err := c.sendStop(ctx, id, api.ShutdownVm(id, action), api.VmStatusDown, api.VmStatusPoweringDown); err != nil {
		return vm, err
	}
	shutdownCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	vm, err = c.waitUntilDown(shutdownCtx, id, "shut VM down")
	timedOut := shutdownCtx.Err() != nil && ctx.Err() == nil
	if err != nil && timedOut {
		err = fmt.Errorf("%w: VM %q still runs after %s", ErrShutdownTimeout, name, timeout)
	}
	return vm, err
}

func (c *Client) waitUntilDown(ctx context.Context, id, kind string) (*api.Vm, error) {
	return c.waitForVM(ctx, c.AfterWrite(ctx, kind), id, "VM "+id+" to stop", func(vm *api.Vm) bool {
		return vm.GetStatus() == api.VmStatusDown
	})
}
