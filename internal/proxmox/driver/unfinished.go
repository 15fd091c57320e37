package driver

import (
	"context"
	"errors"

	"github.com/virtform/virtform/internal/guest"
)

// UndoSteps implements [guest.Applier].
func (m *Machine) UndoSteps(context.Context) (guest.Steps[*Machine], error) {
	return nil, errors.ErrUnsupported
}

// Addresses implements [guest.PowerSwitch].
func (m *Machine) Addresses(context.Context) ([]string, error) { return nil, errors.ErrUnsupported }

// Snapshots implements [guest.Snapshotter].
func (m *Machine) Snapshots(context.Context) ([]guest.Snapshot, error) {
	return nil, errors.ErrUnsupported
}

// TakeSnapshot implements [guest.Snapshotter].
func (m *Machine) TakeSnapshot(context.Context, string, string) error { return errors.ErrUnsupported }

// DeleteSnapshot implements [guest.Snapshotter].
func (m *Machine) DeleteSnapshot(context.Context, string) error { return errors.ErrUnsupported }
