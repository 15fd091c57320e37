package inventory

import (
	"context"
	"slices"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

const powerManaged = "power_management.enabled"

// fenceAgentStore also works the host's switch for power management, which can be
// on only while the host has an agent.
type fenceAgentStore struct {
	generic.Store
	client *engine.Client
}

func (s fenceAgentStore) host(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return watchHost(s.client, req.Values.String("host_id")).get(ctx)
}

func (s fenceAgentStore) enable(ctx context.Context, req *generic.Request, on bool) error {
	host, err := s.host(ctx, req)
	if err != nil || host.Bool(powerManaged) == on {
		return err
	}
	changes := wire.Object{}
	changes.Set(powerManaged, on)
	return updateHost(ctx, s.client, host, changes)
}

func (s fenceAgentStore) Create(ctx context.Context, req *generic.Request) (agent wire.Object, err error) {
	req.Take("enabled")
	err = withLock(ctx, s.client, req.Values.String("host_id"), func() error {
		if agent, err = s.Store.Create(ctx, req); err != nil {
			return err
		}
		return s.enable(ctx, req, req.Values.Bool("enabled"))
	})
	return agent, err
}

func (s fenceAgentStore) Update(ctx context.Context, req *generic.Request) error {
	req.Take("enabled")
	return withLock(ctx, s.client, req.Values.String("host_id"), func() error {
		if !req.Empty() {
			if err := s.Store.Update(ctx, req); err != nil {
				return err
			}
		}
		return s.enable(ctx, req, req.Values.Bool("enabled"))
	})
}

func (s fenceAgentStore) Delete(ctx context.Context, req *generic.Request) error {
	return withLock(ctx, s.client, req.Values.String("host_id"), func() error {
		agents, err := s.Store.List(ctx, req)
		if err == nil && len(agents) == 1 && agents[0].String("id") == req.Values.String("id") {
			err = s.enable(ctx, req, false)
		}
		if err != nil {
			return err
		}
		return s.Store.Delete(ctx, req)
	})
}

func (s fenceAgentStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	agent, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	return agent, s.addDerivedFields(ctx, req, agent)
}

func (s fenceAgentStore) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	agents, err := s.Store.List(ctx, req)
	if err != nil {
		return nil, err
	}
	return agents, s.addDerivedFields(ctx, req, agents...)
}

// addDerivedFields adds the host's switch, and hides the engine's copy of the port among the options.
func (s fenceAgentStore) addDerivedFields(ctx context.Context, req *generic.Request, agents ...wire.Object) error {
	host, err := s.host(ctx, req)
	for _, agent := range agents {
		agent.Set("enabled", host.Bool(powerManaged))
		if req.Values.Object("options").Null("port") {
			agent.Set("options.option", slices.DeleteFunc(agent.Objects("options.option"), func(option wire.Object) bool {
				return option.String("name") == "port"
			}))
		}
	}
	return err
}
