package sdn

import (
	"context"
	"time"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// applier has no object on the cluster. Creating or destroying it applies all staged SDN changes.
type applier struct {
	generic.Store
	client *engine.Client
}

func (a applier) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	if err := a.applyIf(ctx, req, "on_create"); err != nil {
		return nil, err
	}
	return wire.Object{"id": time.Now().UnixMilli()}, nil
}

func (applier) Read(context.Context, *generic.Request) (wire.Object, error) {
	return wire.Object{}, nil
}

func (a applier) Delete(ctx context.Context, req *generic.Request) error {
	return a.applyIf(ctx, req, "on_destroy")
}

func (a applier) applyIf(ctx context.Context, req *generic.Request, attribute string) error {
	if !req.Values.Bool(attribute) {
		return nil
	}
	return a.client.ApplySDN(generic.WithWarnings(ctx, req.Diagnostics))
}
