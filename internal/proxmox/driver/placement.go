package driver

import (
	"context"
	"fmt"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/wait"
)

// BecomesTemplate reports whether the guest will or may become a template.
func (cs *ChangeSet) BecomesTemplate() bool {
	return (cs.Values.Bool("template") || cs.Values.Unknown("template")) && !cs.Current.Is("template")
}

// pool returns the pool that the guest should be in. An omitted pool_id is also "", so "" removes the guest
// from its pool only after an apply has confirmed the configuration.
func (cs *ChangeSet) pool() string {
	if pool := cs.Values.String("pool_id"); pool != "" || cs.Values.Known("pool_id") && cs.PrivateState.Confirmed {
		return pool
	}
	return cs.Current.Pool
}

func (cs *ChangeSet) poolSteps() []Step {
	pool := cs.pool()
	if pool == cs.Current.Pool {
		return nil
	}
	return []Step{{
		Name: "change its pool", Attributes: []string{"pool_id"},
		Run: func(ctx context.Context, m *Machine) error { return m.setPool(ctx, pool) },
	}}
}

// setPool puts the guest into a pool, or into none for "".
func (m *Machine) setPool(ctx context.Context, pool string) error {
	return m.Ensure(ctx, m.Timeouts.Write, func(*Guest) (*api.Call, error) {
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

func (cs *ChangeSet) conversionSteps() []Step {
	if !cs.BecomesTemplate() {
		return nil
	}
	step := Step{Name: "convert it to a template", Attributes: []string{"template"}, Run: convert}
	conversion := cs.guestEffect(effect.Overwrite, "it becomes a template, which cannot be undone")
	conversion.Possible = cs.Values.Unknown("template")
	step.Effects = effect.List{conversion}
	if !conversion.Possible && !cs.Prior.Bool("template") {
		step.NotInSnapshot = cs.Current.attachedVolumes()
	}
	if cs.Current.Power != Stopped {
		step.Notices = []guest.Notice{{
			Summary: fmt.Sprintf("%s will be shut down to become a template", cs.Name),
			Detail:  "A template cannot be started or turned back, only cloned.",
		}}
	}
	return []Step{step}
}

func convert(ctx context.Context, m *Machine) error {
	err := m.Ensure(ctx, m.Timeouts.Write, func(current *Guest) (*api.Call, error) {
		if current.Is("template") {
			return nil, nil
		}
		return new(api.PostNodeGuestTemplate(m.Ref()).Call), nil
	})
	if err != nil {
		return err
	}
	// For a container, the response does not include the conversion task, so poll the guest instead.
	return m.Timeouts.Write.Run(ctx, func(ctx context.Context) error {
		return wait.Until(ctx, m.Name+" to become a template", func(ctx context.Context) (bool, error) {
			m.Invalidate()
			current, err := m.ReadGuest(ctx)
			return err == nil && current.Is("template"), err
		})
	})
}
