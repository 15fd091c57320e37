package vmpart

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// startingStatuses are the statuses from which a VM comes up by itself.
var startingStatuses = []api.VmStatus{
	api.VmStatusWaitForLaunch, api.VmStatusPoweringUp, api.VmStatusRebootInProgress,
	api.VmStatusRestoringState, api.VmStatusMigrating,
}

// startStore keeps a VM running for as long as the resource exists.
type startStore struct{ partStore }

func (s startStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return nil, s.Update(ctx, req)
}

func (s startStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	vm, err := s.Store.Read(ctx, req)
	status := api.VmStatus(vm.String("status"))
	if engine.IsUnreachable(status) {
		req.Diagnostics.AddWarning(fmt.Sprintf("The host of VM %q does not answer", vm.String("name")),
			fmt.Sprintf("The VM is %s on host %s. It may still be running, so it is not started again.",
				status, vm.String("host.id")))
	}
	if engine.IsUnreachable(status) || slices.Contains(startingStatuses, status) {
		vm.Set("status", string(api.VmStatusUp))
	}
	return vm, err
}

func (s startStore) Update(ctx context.Context, req *generic.Request) error {
	_, err := s.client.RunVM(ctx, vmID(req))
	return err
}

func (s startStore) Delete(ctx context.Context, req *generic.Request) error {
	// The value has been validated. If it is omitted, the zero timeout selects the default.
	timeout, _ := time.ParseDuration(req.Values.String("shutdown_timeout"))
	force := req.Values.Bool("force_stop")
	err := s.client.StopVM(ctx, vmID(req), engine.StopOptions{
		Timeout:      timeout,
		Force:        force,
		DuringBackup: force,
		PowerOff:     req.Values.String("stop_behavior") == "stop",
	})
	if errors.Is(err, engine.ErrShutdownTimeout) {
		return fmt.Errorf("%w; apply force_stop = true to have its power cut, or a longer shutdown_timeout", err)
	}
	return err
}

func planStart(_ context.Context, _ *engine.Client, plan *generic.Planning) {
	if plan.Prior.String("status") == string(api.VmStatusUp) {
		return
	}
	start := powerEffect(effect.Start, plan.Planned)
	start.Possible = plan.Planned.Unknown("vm_id")
	plan.Effects = effect.List{start}
}

func startDestroyEffects(values tfvalue.Object, _ wire.Object) effect.List {
	if values.String("stop_behavior") == "stop" {
		return effect.List{powerEffect(effect.PowerOff, values)}
	}
	effects := effect.List{powerEffect(effect.Stop, values)}
	if values.Bool("force_stop") {
		effects = append(effects, powerEffect(effect.PowerOff, values))
	}
	return effects
}

func powerEffect(kind effect.Kind, values tfvalue.Object) effect.Effect {
	return effect.Effect{Kind: kind, ID: values.String("vm_id"), Name: "VM " + values.String("vm_id")}
}
