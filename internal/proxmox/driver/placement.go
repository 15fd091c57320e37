package driver

import (
	"context"
	"fmt"
	"net/http"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Converts reports whether the guest becomes a template, or may.
func (d *Draft) Converts() bool {
	return (d.Values.Bool("template") || d.Values.Unknown("template")) && !d.Have.Is("template")
}

// pool gives the pool that the guest is to be in. As "" is also how an omitted
// pool is spelled, it asks to leave only a pool that was declared.
func (d *Draft) pool() string {
	if pool := d.Values.String("pool_id"); pool != "" || d.Values.Known("pool_id") && d.Record.Confirmed {
		return pool
	}
	return d.Have.Pool
}

func (d *Draft) pooling() []Step {
	pool := d.pool()
	if pool == d.Have.Pool {
		return nil
	}
	return []Step{{
		Name: "change its pool", Attributes: []string{"pool_id"},
		Run: func(ctx context.Context, m *Machine) error { return m.join(ctx, pool) },
	}}
}

// join puts the guest into a pool, or into none for "".
func (m *Machine) join(ctx context.Context, pool string) error {
	return m.Ensure(ctx, m.Limits.Write, func(*Guest) (*Request, error) {
		current, err := m.Client.PoolOf(ctx, m.ID, pool)
		if err != nil || current == pool {
			return nil, err
		}
		params := wire.Object{"poolid": pool, "vms": formatID(m.ID), "allow-move": true}
		if pool == "" {
			params = wire.Object{"poolid": current, "vms": formatID(m.ID), "delete": true}
		}
		return &Request{Method: http.MethodPut, Path: engine.At("/pools"), Params: params}, nil
	})
}

func (d *Draft) conversion() []Step {
	if !d.Converts() {
		return nil
	}
	step := Step{Name: "convert it to a template", Attributes: []string{"template"}, Run: convert}
	conversion := d.guestEffect(effect.Overwrite, "it becomes a template, which cannot be undone")
	conversion.Possible = d.Values.Unknown("template")
	step.Effects = effect.List{conversion}
	if d.Have.Power != Stopped {
		step.Notices = []guest.Notice{{
			Summary: fmt.Sprintf("%s will be shut down to become a template", d.Name),
			Detail:  "A template cannot be started or turned back, only cloned.",
		}}
	}
	return []Step{step}
}

func convert(ctx context.Context, m *Machine) error {
	err := m.Ensure(ctx, m.Limits.Write, func(have *Guest) (*Request, error) {
		if have.Is("template") {
			return nil, nil
		}
		return &Request{Method: http.MethodPost, Path: m.At("/template")}, nil
	})
	if err != nil {
		return err
	}
	// For a container, the answer does not name the task that converts it.
	return m.Limits.Write.Bound(ctx, func(ctx context.Context) error {
		return wait.Until(ctx, m.Name+" to become a template", func(ctx context.Context) (bool, error) {
			m.Forget()
			have, err := m.Have(ctx)
			return err == nil && have.Is("template"), err
		})
	})
}
