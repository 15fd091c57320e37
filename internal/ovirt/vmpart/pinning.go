package vmpart

import (
	"context"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

const policyField = "cpu_pinning_policy"

// pinningStore makes the engine fit a VM's CPUs and NUMA nodes to its host.
type pinningStore struct{ partStore }

func (s pinningStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return nil, s.optimize(ctx, req, true)
}

func (s pinningStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	vm, err := s.Store.Read(ctx, req)
	// Engines before 4.5 pin once and keep no policy that could be compared.
	policy := api.CpuPinningPolicy(vm.String(policyField))
	if policy != "" && policy != api.CpuPinningPolicyResizeAndPinNuma {
		return nil, engine.ErrNotFound
	}
	return vm, err
}

func (s pinningStore) Delete(ctx context.Context, req *generic.Request) error {
	vm, err := s.Read(ctx, req)
	if err != nil {
		return err
	}
	if !vm.Has(policyField) {
		return s.optimize(ctx, req, false)
	}
	// Engines with a policy refuse the action that turns it off.
	change := &api.Vm{CpuPinningPolicy: new(api.CpuPinningPolicyNone)}
	_, err = engine.Do(ctx, s.client, api.UpdateVm(vmID(req), change, api.UpdateVmParams{NextRun: new(true)}))
	return err
}

func (s pinningStore) optimize(ctx context.Context, req *generic.Request, on bool) error {
	pin := api.AutoPinCpuAndNumaNodesVm(vmID(req), &api.Action{OptimizeCpuSettings: &on})
	_, err := engine.Do(transport.Repeatable(ctx), s.client, pin)
	return err
}
