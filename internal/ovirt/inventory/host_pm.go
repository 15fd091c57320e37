package inventory

import (
	"context"
	"slices"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

const powerManaged = "power_management.enabled"

// fenceAgentStore also enables and disables the host's power management, which can be enabled only
// while the host has an agent.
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
	err = s.client.WithLock(ctx, req.Values.String("host_id"), func() error {
		agent, err = s.Store.Create(ctx, req)
		if err != nil {
			return err
		}
		return s.enable(ctx, req, req.Values.Bool("enabled"))
	})
	return agent, err
}

func (s fenceAgentStore) Update(ctx context.Context, req *generic.Request) error {
	req.Take("enabled")
	return s.client.WithLock(ctx, req.Values.String("host_id"), func() error {
		if !req.Empty() {
			if err := s.Store.Update(ctx, req); err != nil {
				return err
			}
		}
		return s.enable(ctx, req, req.Values.Bool("enabled"))
	})
}

func (s fenceAgentStore) Delete(ctx context.Context, req *generic.Request) error {
	return s.client.WithLock(ctx, req.Values.String("host_id"), func() error {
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

// addDerivedFields adds whether the host's power management is enabled. The engine copies the port
// into the options, so it removes that copy unless the configuration declares it.
func (s fenceAgentStore) addDerivedFields(ctx context.Context, req *generic.Request, agents ...wire.Object) error {
	host, err := s.host(ctx, req)
	for _, agent := range agents {
		agent.Set("enabled", host.Bool(powerManaged))
		if req.Values.Object("options").Null("port") {
			isPort := func(option wire.Object) bool { return option.String("name") == "port" }
			agent.Set("options.option", slices.DeleteFunc(agent.Objects("options.option"), isPort))
		}
	}
	return err
}
