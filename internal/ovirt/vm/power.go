package vm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/wait"
)

const defaultAddressTimeout = 5 * time.Minute

func (m *Machine) duration(attribute string, fallback time.Duration) time.Duration {
	if d, err := time.ParseDuration(m.planned.String(attribute)); err == nil {
		// Zero would mean the default to those it is passed to.
		return max(d, time.Nanosecond)
	}
	return fallback
}

// shutDown stops the guest, cleanly if it can.
func (m *Machine) shutDown(ctx context.Context, force bool) error {
	m.touched = true
	err := m.client.StopVM(ctx, m.id, engine.StopOptions{Timeout: m.duration("shutdown_timeout", engine.DefaultShutdownTimeout), Force: force})
	if errors.Is(err, engine.ErrShutdownTimeout) {
		return fmt.Errorf("%w. Raise shutdown_timeout, or set force_stop = true to cut the power after it", err)
	}
	if err != nil {
		return err
	}
	return m.look(ctx)
}

// Stop implements [reconcile.Machine].
func (m *Machine) Stop(ctx context.Context) error {
	if err := m.shutDown(ctx, m.planned.Bool("force_stop")); err != nil {
		return err
	}
	return m.restoreInitialization(ctx)
}

// Start implements [reconcile.Machine]. A plain start delivers the
// initialization to a guest that has never run, and to no other.
func (m *Machine) Start(ctx context.Context) error {
	m.touched = true
	vm, err := m.client.StartVM(ctx, m.id, nil)
	if err != nil {
		return err
	}
	m.started = true
	if vm.Has("host.id") && m.want.Host.differs(vm.String("host.id")) {
		// Naming a host in the start would make it a "run once".
		return m.migrate(ctx)
	}
	return nil
}

// Ready implements [reconcile.Machine].
func (m *Machine) Ready(ctx context.Context) (bool, error) {
	if m.awaited = true; !m.planned.Bool("wait_for_ip") {
		return true, nil
	}
	m.touched = true
	ctx, cancel := context.WithTimeout(ctx, m.duration("wait_for_ip_timeout", defaultAddressTimeout))
	defer cancel()
	nics := slices.DeleteFunc(slices.Clone(m.rec.NICs), func(n NIC) bool { return n.Deleted })
	err := wait.Until(ctx, "a usable IP address", func(ctx context.Context) (bool, error) {
		reported, err := m.client.ReportedDevices(ctx, m.id)
		assignAddresses(nics, reported)
		return len(addressesOf(nics)) > 0, err
	})
	if err != nil {
		// An error would taint a healthy VM.
		m.notices = append(m.notices, m.want.notice("reported no IP address",
			"The provider %v. The guest needs a NIC with a profile and a running QEMU guest agent; wait_for_ip_timeout sets the limit. "+
				"A later refresh picks the address up.", describeWait(err))...)
	}
	return err == nil, nil
}

func describeWait(err error) string {
	if errors.As(err, new(*wait.Error)) {
		return err.Error()
	}
	return "could not ask for it: " + err.Error()
}

// place names the host of a VM that does not answer, as well as this login can.
func place(ctx context.Context, client *engine.Client, hostID string) string {
	if hostID == "" {
		return "its host"
	}
	if host, err := client.Do(ctx, engine.Call{Op: "GetHost", Args: []string{hostID}}); err == nil {
		return fmt.Sprintf("host %q", host.String("name"))
	}
	return "host " + hostID
}

func (m *Machine) unreachable(ctx context.Context) error {
	return fmt.Errorf("its status is %s, as it or %s does not answer, so its power is left alone. Bring the host back, or fence it, and apply again",
		m.have.Status, place(ctx, m.client, m.have.Host))
}
