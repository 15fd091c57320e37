package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// This file serves the types that work on a guest which they do not manage, such as a snapshot or an action.

// defaultTimeout limits each operation of such a session, unless the values have a timeout.
const defaultTimeout = time.Hour

// GuestTypes holds the type of each kind of guest.
type GuestTypes map[engine.Kind]GuestType

// Find opens a session on the VM or container that has the vm_id of the values, on whichever node it is.
// The values may also have a timeout and a shutdown_timeout. It fails with [guest.ErrGone] if the id is free.
func (types GuestTypes) Find(ctx context.Context, client *engine.Client, values tfvalue.Object) (*Machine, error) {
	id := values.Int("vm_id")
	listed, found, err := client.Locate(ctx, id)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, whyNotListed(ctx, client, id)
	}
	prior := tfvalue.Object{
		"id": tfvalue.String(formatID(id)), "vm_id": tfvalue.Int(id), "node_name": tfvalue.String(listed.Node),
		"shutdown_timeout": tfvalue.String(values.String("shutdown_timeout")),
	}
	m, err := driver{types[listed.Kind]}.Open(client, guest.Input{Diagnostics: new(diag.Diagnostics), Prior: prior})
	if err != nil {
		return nil, err
	}
	if listed.Name != "" {
		m.Name = fmt.Sprintf("%s %q (%d)", m.layout.Noun, listed.Name, id)
	}
	limit := Timeout{defaultTimeout, "timeout"}
	if own, err := time.ParseDuration(values.String("timeout")); err == nil {
		limit.Duration = own
	}
	m.Timeouts = Timeouts{Write: limit, Start: limit, Shutdown: limit, Stop: limit}
	return m, nil
}

func whyNotListed(ctx context.Context, client *engine.Client, id int64) error {
	switch free, err := client.IDFree(ctx, id); {
	case err != nil:
		return err
	case free:
		return missingGuestError(id)
	}
	return fmt.Errorf("this login cannot see guest %d; it needs VM.Audit on /vms/%[1]d", id)
}

type missingGuestError int64

func (id missingGuestError) Error() string {
	return fmt.Sprintf("the cluster has no VM or container with the id %d; check vm_id", int64(id))
}

func (missingGuestError) Unwrap() error { return guest.ErrGone }

// CheckNodeName fails if the values have a node_name that the cluster lacks.
func CheckNodeName(ctx context.Context, client *engine.Client, values tfvalue.Object) error {
	if !values.Known("node_name") {
		return nil
	}
	nodes, _ := client.Nodes(ctx) // The name is only a hint, so it need not be checked at all costs.
	var names []string
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	if name := values.String("node_name"); len(names) > 0 && !slices.Contains(names, name) {
		return fmt.Errorf("the cluster has no node %q; leave node_name out, or set it to one of: %s",
			name, strings.Join(names, ", "))
	}
	return nil
}

// Inspect reads the guest's settings, marks and power.
func (m *Machine) Inspect(ctx context.Context) (*Guest, error) {
	m.Invalidate()
	current, err := m.find(ctx, false)
	if err == nil {
		_, err = m.readLiveStatus(ctx)
	}
	return current, err
}

// OnItsNode calls do with the guest's address, and again if the guest turns out to have moved.
func (m *Machine) OnItsNode(ctx context.Context, do func(engine.Guest) error) error {
	defer m.Invalidate()
	return m.readFollowingMoves(ctx, func() error { return do(m.engineGuest()) })
}

// WhenUnlocked is [Machine.OnItsNode] for work that a task of the guest would get in the way of.
func (m *Machine) WhenUnlocked(ctx context.Context, do func(engine.Guest) error) error {
	m.Invalidate()
	defer m.Invalidate()
	if _, err := m.waitUntilUnlocked(ctx); err != nil {
		return err
	}
	return do(m.engineGuest())
}

// PowerOff cuts the guest's power.
func (m *Machine) PowerOff(ctx context.Context) error { return m.powerOff(ctx) }

// CheckNotRunningElsewhere fails if another running guest has one of the volumes.
func (m *Machine) CheckNotRunningElsewhere(ctx context.Context, volumes []string) error {
	release, err := m.reserveVolumes(ctx, volumes)
	release()
	return err
}

// Identity returns the value of guest_identity for the guest that [Machine.Inspect] has read.
func (m *Machine) Identity() string { return tfvalue.AsText(m.identity.value()) }

// IsAnotherGuest reports whether the id has passed to another guest since [Machine.Identity] returned identity.
func (m *Machine) IsAnotherGuest(ctx context.Context, identity string) bool {
	m.identity = recordedIdentity(tfvalue.Object{identityAttribute: tfvalue.String(identity)}, m.PrivateState)
	_, err := m.find(ctx, false)
	return errors.Is(err, errIDReused)
}
