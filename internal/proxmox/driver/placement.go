package driver

import (
	"context"
	"fmt"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/wait"
)

// Converts reports whether the guest becomes a template, or may.
func (d *Draft) Converts() bool {
	return (d.Values.Bool("template") || d.Values.Unknown("template")) && !d.Have.Is("template")
}

// pool returns the pool that the guest should be in. An omitted pool_id is also "", so "" removes the guest
// from its pool only after an apply has confirmed the configuration.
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
	return m.Ensure(ctx, m.Limits.Write, func(*Guest) (*api.Call, error) {
		currentPool, err := m.Client.PoolOf(ctx, m.ID, pool)
		if err != nil || currentPool == pool {
			return nil, err
		}
		id := formatID(m.ID)
		params := api.PutPoolsParams{Poolid: new(pool), Vms: new(id), AllowMove: new(true)}
		if pool == "" {
			params = api.PutPoolsParams{Poolid: new(currentPool), Vms: new(id), Delete: new(true)}
		}
		return new(api.PutPools(params).Call), nil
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
	err := m.Ensure(ctx, m.Limits.Write, func(have *Guest) (*api.Call, error) {
		if have.Is("template") {
			return nil, nil
		}
		return new(api.PostNodeGuestTemplate(m.Ref()).Call), nil
	})
	if err != nil {
		return err
	}
	// For a container, the response does not include the conversion task, so poll the guest instead.
	return m.Limits.Write.Bound(ctx, func(ctx context.Context) error {
		return wait.Until(ctx, m.Name+" to become a template", func(ctx context.Context) (bool, error) {
			m.Forget()
			have, err := m.Have(ctx)
			return err == nil && have.Is("template"), err
		})
	})
}
