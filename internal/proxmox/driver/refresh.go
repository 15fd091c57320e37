package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// Refresh implements [guest.Session].
func (m *Machine) Refresh(ctx context.Context) (tfvalue.Object, error) {
	private := m.PrivateState
	diags := m.input.Diagnostics
	importing := private.Origin == Imported && private.LastRead == nil
	switch err := m.refresh(ctx); {
	case errors.Is(err, guest.ErrGone):
		if reporter, ok := m.guestType.(LeftoverReporter); ok {
			guest.Warn(diags, reporter.Leftovers(m)...)
		}
		return nil, err
	case errors.Is(err, engine.ErrNodeDown) && !errors.Is(err, engine.ErrStorageUnavailable):
		return nil, fmt.Errorf("node %q does not answer: %w", m.Node, err)
	case err != nil:
		return nil, err
	}
	current := private.LastRead
	values := m.layout.state(reader{guest: current, private: private, importing: importing, refreshing: true}, m.Values)
	values[identityAttribute] = m.identity.value()
	if importing {
		private.DeclaredNode = current.Node
		private.recordDeclared(current, values)
	}
	if current.Is("template") && !values.Bool("template") {
		diags.AddWarning(m.Name+" was converted to a template",
			"That cannot be undone, and it will not be started. Set template = true to accept it, or replace it.")
	}
	return values, nil
}

// refresh reads everything that a plan needs into the private state and m.Values.
func (m *Machine) refresh(ctx context.Context) error {
	private := m.PrivateState
	current, err := m.find(ctx, false)
	if err != nil {
		return err
	}
	if err := m.readPowerAndAddresses(ctx, current); err != nil {
		return err
	}
	current.Power = m.power
	first := private.LastRead == nil
	// Looking up the pool costs a request, so it is done only if state names a pool, or on import.
	if pool := m.Values.String("pool_id"); pool != "" || first && private.Origin == Imported {
		if current.Pool, err = m.Client.PoolOf(ctx, m.ID, pool); err != nil {
			return err
		}
	}
	if err := m.guestType.Inspect(ctx, m, current); err != nil {
		return err
	}
	m.inspectHelper(ctx, current)
	m.resolveOwners(ctx, current)
	if first {
		private.recordFirstRead(current)
		private.recordDeclared(current, m.Values)
		// The bpg provider's state does not say whether a device was inherited.
		private.Inherited = slices.DeleteFunc(private.Inherited, func(slot string) bool {
			return slices.Contains(private.Declared, slot)
		})
	}
	private.recordRead(current)
	return nil
}

// readPowerAndAddresses reads the power state, and reads the addresses into m.Values. If the guest was running
// before, the addresses are read first, since a response proves that it still runs.
func (m *Machine) readPowerAndAddresses(ctx context.Context, current *Guest) error {
	ran := m.power == Running
	if ran && m.guestType.ReadAddresses(ctx, m, current, m.Values) {
		return nil
	}
	_, err := m.readStatus(ctx, m.Client.Status)
	if err == nil && (!ran || !m.Running()) {
		m.guestType.ReadAddresses(ctx, m, current, m.Values)
	}
	return err
}
