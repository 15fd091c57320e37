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
	record := m.Record
	diags := m.input.Diagnostics
	importing := record.Origin == Imported && record.Seen == nil
	switch err := m.refresh(ctx); {
	case errors.Is(err, guest.ErrGone):
		if reporter, ok := m.overlay.(Litterer); ok {
			guest.Warn(diags, reporter.LeftBehind(m)...)
		}
		return nil, err
	case errors.Is(err, engine.ErrNodeDown) && !errors.Is(err, engine.ErrStorageAway):
		return nil, fmt.Errorf("node %q does not answer: %w", m.Node, err)
	case err != nil:
		return nil, err
	}
	have := record.Seen
	values := m.layout.state(reader{guest: have, record: record, importing: importing, refreshing: true}, m.Values)
	values[identityAttribute] = m.identity.value()
	if importing {
		record.Home = have.Node
		record.declare(have, values)
	}
	if have.Is("template") && !values.Bool("template") {
		diags.AddWarning(m.Name+" was converted to a template",
			"That cannot be undone, and it will not be started. Set template = true to accept it, or replace it.")
	}
	return values, nil
}

// refresh reads everything that a plan needs into the private state and m.Values.
func (m *Machine) refresh(ctx context.Context) error {
	record := m.Record
	have, err := m.find(ctx, false)
	if err != nil {
		return err
	}
	if err := m.readPowerAndAddresses(ctx, have); err != nil {
		return err
	}
	have.Power = m.power
	first := record.Seen == nil
	// Looking up the pool costs a request, so it is done only if state names a pool, or on import.
	if pool := m.Values.String("pool_id"); pool != "" || first && record.Origin == Imported {
		if have.Pool, err = m.Client.PoolOf(ctx, m.ID, pool); err != nil {
			return err
		}
	}
	if err := m.overlay.Inspect(ctx, m, have); err != nil {
		return err
	}
	m.resolveOwners(ctx, have)
	if first {
		record.adopt(have)
		record.declare(have, m.Values)
		// The bpg provider's state does not say whether a device was inherited.
		record.Inherited = slices.DeleteFunc(record.Inherited, func(slot string) bool {
			return slices.Contains(record.Declared, slot)
		})
	}
	record.see(have)
	return nil
}

// readPowerAndAddresses reads the power state, and reads the addresses into m.Values. If the guest was running
// before, the addresses are read first, since a response proves that it still runs.
func (m *Machine) readPowerAndAddresses(ctx context.Context, have *Guest) error {
	ran := m.power == Running
	if ran && m.overlay.Addresses(ctx, m, have, m.Values) {
		return nil
	}
	_, err := m.readStatus(ctx, m.Client.Status)
	if err == nil && (!ran || !m.Running()) {
		m.overlay.Addresses(ctx, m, have, m.Values)
	}
	return err
}
