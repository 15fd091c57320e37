package vm

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

const defaultAddressTimeout = 5 * time.Minute

func (m *Machine) duration(attribute string, fallback time.Duration) time.Duration {
	if d, err := time.ParseDuration(m.planned.String(attribute)); err == nil {
		// The functions that take this duration would treat zero as their default.
		return max(d, time.Nanosecond)
	}
	return fallback
}

// Stop implements [guest.PowerSwitch].
func (m *Machine) Stop(ctx context.Context, how guest.StopOptions) error {
	if powerOf(m.status) == powerUnknown {
		return m.unreachable(ctx)
	}
	m.mayHaveChanged = true
	timeout := m.duration("shutdown_timeout", engine.DefaultShutdownTimeout)
	err := m.client.StopVM(ctx, m.id, engine.StopOptions{Timeout: timeout, Force: how.Force})
	if errors.Is(err, engine.ErrShutdownTimeout) {
		return fmt.Errorf("%w, so %w. Raise shutdown_timeout, or set force_stop = true to cut the power after it",
			err, guest.ErrStillRunning)
	}
	if err != nil {
		return err
	}
	if err := m.reload(ctx); err != nil {
		return err
	}
	return m.restoreInitialization(ctx)
}

// ReadPower implements [guest.PowerSwitch]. If the guest is down, it finishes the work of an interrupted Stop,
// so that the engine has applied the queued changes before the next start.
func (m *Machine) ReadPower(ctx context.Context) (guest.Power, error) {
	vm, err := m.client.GetVM(ctx, m.id)
	if err != nil {
		return "", err
	}
	m.status = vm.GetStatus()
	if m.status == api.VmStatusDown && m.have.hasGuest() {
		err = m.Stop(ctx, guest.StopOptions{})
	}
	return guestPower(m.status), err
}

// Start implements [guest.PowerSwitch]. A plain start delivers the initialization only to a guest that has
// never run, so the first start from a rebuilt boot disk asks for it.
func (m *Machine) Start(ctx context.Context) error {
	if powerOf(m.status) == powerUnknown {
		return m.unreachable(ctx)
	}
	resuming := guestPower(m.status) == guest.Paused
	m.mayHaveChanged = true
	var boot Disk
	if d := findBootDisk(m.private.Disks); d != nil && !resuming {
		boot = *d
	}
	if boot.Mark.Fallback && !boot.Bootable {
		return fmt.Errorf("its boot disk is not back in place, so %w", guest.ErrMustStayDown)
	}
	run := m.client.RunVM
	if boot.Mark.Fresh && len(m.initialization) > 0 {
		run = m.client.RunAndInitializeVM
	}
	vm, err := run(ctx, m.id)
	if err != nil {
		return err
	}
	if resuming {
		return m.reload(ctx)
	}
	m.started = true
	m.status = vm.GetStatus()
	if boot.Mark.Fresh {
		boot.Mark.Fresh = false
		if err := m.markDisk(ctx, boot.ID, boot.Mark); err != nil {
			guest.Warn(m.diags, m.want.notice("may run its first-boot set-up once more",
				"It runs, but its new boot disk could not be marked as used: %v", err)...)
		}
	}
	if host := vm.GetHost().GetID(); host != "" && m.want.Host.differs(host) {
		// The start cannot name the host, because that would make it a "run once".
		return m.migrate(ctx)
	}
	return nil
}

// AddressWait implements [guest.PowerSwitch].
func (m *Machine) AddressWait(context.Context) (*guest.AddressWait, error) {
	if !m.planned.Bool("wait_for_ip") {
		return nil, nil
	}
	m.mayHaveChanged = true
	return &guest.AddressWait{
		Timeout: m.duration("wait_for_ip_timeout", defaultAddressTimeout),
		Ask:     m.Addresses,
		Advice:  "The guest needs a NIC with a profile and a running QEMU guest agent; wait_for_ip_timeout sets the limit.",
	}, nil
}

// Addresses implements [guest.PowerSwitch].
func (m *Machine) Addresses(ctx context.Context) ([]string, error) {
	m.mayHaveChanged = true
	reported, err := m.client.ListReportedDevices(ctx, m.id)
	return addressesOf(m.private.NICs, reported), err
}

// hostLabel names a host for a message. It falls back to the id if the login cannot read the host.
func hostLabel(ctx context.Context, client *engine.Client, hostID string) string {
	if hostID == "" {
		return "its host"
	}
	if host, err := engine.Do(ctx, client, api.GetHost(hostID)); err == nil {
		return fmt.Sprintf("host %q", host.GetName())
	}
	return "host " + hostID
}

func (m *Machine) unreachable(ctx context.Context) error {
	return fmt.Errorf("its status is %s, as it or %s does not answer, so its power is left alone. "+
		"Bring the host back, or fence it, and apply again",
		m.have.Status, hostLabel(ctx, m.client, m.have.Host))
}
