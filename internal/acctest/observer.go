package acctest

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/effect/change"
)

// observer sits between tofu and a provider in the test's process. It lets the running command's faults
// expire the calls that can reach the engine, and it collects the effects of each change that is applied.
type observer struct {
	tfprotov6.ProviderServer
	tfprotov6.ActionServer
	tfprotov6.ListResourceServer
	running *atomic.Pointer[run]
	schemas func() (*tfprotov6.GetProviderSchemaResponse, error)

	// Each call in progress holds a read lock.
	calls  sync.RWMutex
	closed bool
}

func newObserver(served *CrossCheck, running *atomic.Pointer[run]) *observer {
	o := &observer{ProviderServer: served, running: running, schemas: served.schemas}
	// These calls are not part of ProviderServer, so they go past the cross-check.
	o.ActionServer, _ = served.ProviderServer.(tfprotov6.ActionServer)
	o.ListResourceServer, _ = served.ProviderServer.(tfprotov6.ListResourceServer)
	return o
}

// close waits for the calls in progress, and refuses all later ones.
func (o *observer) close() {
	o.calls.Lock()
	defer o.calls.Unlock()
	o.closed = true
}

func observe[Req, Resp any](
	ctx context.Context, o *observer, req *Req, call func(context.Context, *Req) (*Resp, error),
) (*Resp, error) {
	o.calls.RLock()
	defer o.calls.RUnlock()
	if o.closed {
		return nil, errors.New("the provider has ended")
	}
	if r := o.running.Load(); r != nil {
		ctx = r.callContext(ctx)
	}
	return call(ctx, req)
}

func (o *observer) StopProvider(
	ctx context.Context, req *tfprotov6.StopProviderRequest,
) (*tfprotov6.StopProviderResponse, error) {
	if r := o.running.Load(); r != nil {
		defer r.markStopped()
	}
	return o.ProviderServer.StopProvider(ctx, req)
}

func (o *observer) ReadDataSource(
	ctx context.Context, req *tfprotov6.ReadDataSourceRequest,
) (*tfprotov6.ReadDataSourceResponse, error) {
	return observe(ctx, o, req, o.ProviderServer.ReadDataSource)
}

func (o *observer) ImportResourceState(
	ctx context.Context, req *tfprotov6.ImportResourceStateRequest,
) (*tfprotov6.ImportResourceStateResponse, error) {
	return observe(ctx, o, req, o.ProviderServer.ImportResourceState)
}

func (o *observer) ReadResource(
	ctx context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	return observe(ctx, o, req, o.ProviderServer.ReadResource)
}

func (o *observer) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	return observe(ctx, o, req, o.ProviderServer.PlanResourceChange)
}

func (o *observer) ApplyResourceChange(
	ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	if r := o.running.Load(); r != nil {
		effects, err := o.effectsOf(req)
		if err != nil {
			return nil, err
		}
		r.addEffects(effects)
	}
	return observe(ctx, o, req, o.ProviderServer.ApplyResourceChange)
}

// effectsOf reads a change's effects. They are those of the saved plan with its unknown values
// filled in, since core refuses any other difference.
func (o *observer) effectsOf(req *tfprotov6.ApplyResourceChangeRequest) (effect.List, error) {
	schemas, err := o.schemas()
	if err != nil {
		return nil, err
	}
	valueType := schemas.ResourceSchemas[req.TypeName].ValueType()
	prior, err := req.PriorState.Unmarshal(valueType)
	if err != nil {
		return nil, err
	}
	planned, err := req.PlannedState.Unmarshal(valueType)
	if err != nil {
		return nil, err
	}
	if planned.IsNull() {
		return change.Effects(tfvalue.AsObject(prior), nil), nil
	}
	return change.Effects(tfvalue.AsObject(prior), tfvalue.AsObject(planned)), nil
}
