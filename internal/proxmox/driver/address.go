package driver

import (
	"context"
	"errors"
	"fmt"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// Addresses implements [guest.PowerSwitch]. A guest that reports none is taken to have its static addresses.
func (m *Machine) Addresses(ctx context.Context) ([]string, error) {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return nil, err
	}
	reported, err := m.guestType.QueryAddresses(ctx, m, current)
	if static := guest.UsableAddresses(m.layout.StaticAddresses(current.Live())); len(reported) == 0 && len(static) > 0 {
		return static, nil
	}
	return reported, cannotAskIfForbidden(err)
}

// cannotAskIfForbidden tells the runtime not to wait for addresses that this login may not read.
func cannotAskIfForbidden(err error) error {
	if errors.Is(err, engine.ErrPermission) {
		return fmt.Errorf("%w: %w", guest.ErrCannotAsk, err)
	}
	return err
}
