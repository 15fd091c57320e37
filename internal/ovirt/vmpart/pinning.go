package vmpart

import (
	"context"
	"net/url"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

const policyField = "cpu_pinning_policy"

// pinningStore has the engine fit a VM's CPUs and NUMA nodes to its host.
type pinningStore struct{ partStore }

func (s pinningStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return nil, s.optimize(ctx, req, true)
}

func (s pinningStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	vm, err := s.Store.Read(ctx, req)
	// Engines before 4.5 pin once and keep no policy that could be compared.
	if policy := vm.String(policyField); policy != "" && policy != "resize_and_pin_numa" {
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
	_, err = s.client.Do(ctx, engine.Call{
		Op: "UpdateVm", Args: []string{vmID(req)}, Query: url.Values{"next_run": {"true"}}, Body: wire.Object{policyField: "none"},
	})
	return err
}

func (s pinningStore) optimize(ctx context.Context, req *generic.Request, on bool) error {
	_, err := s.client.Do(transport.Repeatable(ctx), engine.Call{
		Op: "AutoPinCpuAndNumaNodesVm", Args: []string{vmID(req)}, Body: wire.Object{"optimize_cpu_settings": on},
	})
	return err
}
