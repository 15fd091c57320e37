package driver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wait"
)

// errIDReused means that the guest was deleted and another guest now has its id.
var errIDReused = errors.New("it was deleted")

// Machine is the session for one guest. It lives for one Terraform operation.
type Machine struct {
	Client *engine.Client
	// ID is 0 until a new guest exists. Node follows the guest when it moves.
	ID   int64
	Node string
	// Name names the guest in messages, as in `VM "web"`.
	Name string
	// Values are the planned attributes, or else the state.
	Values       tfvalue.Object
	Timeouts     Timeouts
	PrivateState *PrivateState

	input     guest.Input
	guestType GuestType
	layout    *Layout
	support   generic.Support
	// identity, marks and owners come from the most recent read of the guest.
	identity identity
	marks    []string
	owners   map[string]int64
	// planned holds the planned values, and changes holds the change set of the plan or apply.
	planned tfvalue.Object
	changes *ChangeSet
	// isTemporary is true for the helper of a rebuild.
	isTemporary bool
	// made lists the boot disks that this apply has made.
	made []string
	// observed is the guest at the start of an apply.
	observed *Guest
	// kept lists the guest's own volumes that must survive its destroy. unreferenced lists the volumes that
	// the destroy deletes although they are not in the guest's settings.
	kept         []string
	unreferenced []guest.Disk

	// cached is the guest as it was last read. Every write clears it.
	cached *Guest
	// lastDevices is a read of the guest whose NICs and volumes are still accurate. Unlike cached, it survives
	// writes such as growing a disk, which saves a request before a start.
	lastDevices *Guest
	// power is the last power state that was read or set.
	power Power
	// stopped is true if this operation has shut the guest down.
	stopped     bool
	managedByHA bool
	// cleanedUp is the time by which the node should have finished cleaning up after a shutdown.
	cleanedUp time.Time
	// onClose, if set, is called when the session ends.
	onClose func()
}

func formatID(id int64) string { return strconv.FormatInt(id, 10) }

// Ref returns the guest's address for the operations that VMs and containers share.
func (m *Machine) Ref() api.Guest { return m.engineGuest().Ref() }

func (m *Machine) engineGuest() engine.Guest {
	return engine.Guest{ID: m.ID, Kind: m.layout.Kind, Node: m.Node}
}

// Interfaces returns the network interfaces inside the running guest.
func (m *Machine) Interfaces(ctx context.Context) ([]guest.Interface, error) {
	return m.Client.Interfaces(ctx, m.engineGuest())
}

// ReadGuest returns the guest's settings. The result is cached until the next write.
func (m *Machine) ReadGuest(ctx context.Context) (*Guest, error) {
	if m.cached != nil {
		return m.cached, nil
	}
	err := m.readFollowingMoves(ctx, func() error {
		rows, err := engine.List(ctx, m.Client, api.GetNodeGuestPending(m.Ref()).Raw())
		if err == nil {
			m.cached = m.layout.fromRows(m.ID, m.Node, rows)
			m.cached.Owners = m.owners
			m.lastDevices = m.cached
		}
		return err
	})
	return m.cached, err
}

// readFollowingMoves calls read, and calls it again on the new node if the guest has moved. A guest counts as gone only
// when the cluster reports that its id is free.
func (m *Machine) readFollowingMoves(ctx context.Context, read func() error) error {
	err := read()
	mayHaveMoved := []error{engine.ErrNotFound, engine.ErrUnexplained, engine.ErrNodeDown, engine.ErrPermission}
	if !slices.ContainsFunc(mayHaveMoved, func(kind error) bool { return errors.Is(err, kind) }) {
		return err
	}
	free, idErr := m.Client.IDFree(ctx, m.ID)
	if idErr != nil {
		return errors.Join(err, idErr)
	}
	if free {
		return guest.ErrGone
	}
	listed, found, listErr := m.Client.Locate(ctx, m.ID)
	switch {
	case listErr != nil:
		return errors.Join(err, listErr)
	case found && listed.Kind != m.layout.Kind:
		return m.idReusedError()
	case found && listed.Node != m.Node:
		m.Node = listed.Node
		return read()
	case !found && errors.Is(err, engine.ErrNotFound):
		return fmt.Errorf("its id is in use, but this login cannot see where; "+
			"it needs VM.Audit on /vms/%d: %w", m.ID, err)
	}
	return err
}

// maxAttempts limits how often a write is sent after lost responses and concurrent edits.
const maxAttempts = 8

// lateRequestTime is how long to wait for a request with a lost response to take effect.
const lateRequestTime = 3 * time.Second

// Ensure reads the guest, passes it to next, and sends the call that next returns. Next returns nil if the
// guest needs no change. After a lost response, a concurrent edit or a migration, Ensure reads the guest and
// calls next again.
func (m *Machine) Ensure(ctx context.Context, timeout Timeout, next func(current *Guest) (*api.Call, error)) error {
	return timeout.Run(ctx, func(ctx context.Context) error {
		var failure error
		var lastSent time.Time
		lost, sent := false, 0
		return wait.Until(ctx, "the engine to take the change", func(ctx context.Context) (bool, error) {
			node := m.Node
			current, err := m.ReadGuest(ctx)
			if err != nil {
				return false, errors.Join(failure, err)
			}
			retryable := errors.Is(failure, engine.ErrResponseLost) || errors.Is(failure, engine.ErrDigest)
			again := failure == nil || m.Node != node || retryable
			request, err := next(current)
			switch {
			case err != nil:
				return false, err
			case request == nil && (again || lost):
				return true, nil
			case !again || sent == maxAttempts:
				return false, failure
			case lost && request.Method == http.MethodDelete && time.Since(lastSent) < lateRequestTime:
				// A delete has no digest, so a late one could hit another guest that has taken the id.
				m.Invalidate()
				return false, wait.NotYet("%w", failure)
			}
			failure = m.Client.Run(ctx, *request)
			lastSent = time.Now()
			m.Invalidate()
			sent++
			lost = lost || errors.Is(failure, engine.ErrResponseLost)
			if failure == nil || ctx.Err() != nil {
				return true, failure
			}
			return false, wait.NotYet("%w", failure)
		})
	})
}

// Invalidate clears the cached guest. Call it after a write that does not use [Machine.Ensure].
func (m *Machine) Invalidate() { m.cached = nil }

// waitUntilUnlocked waits until no task has the guest locked, and returns the guest.
func (m *Machine) waitUntilUnlocked(ctx context.Context) (current *Guest, err error) {
	err = wait.Until(ctx, m.Name+" to be unlocked", func(ctx context.Context) (bool, error) {
		current, err = m.ReadGuest(ctx)
		if err != nil || current.lock == "" || current.lock == hibernationLock {
			return true, err
		}
		m.Invalidate()
		return false, wait.NotYet("it is locked for a %s", current.lock)
	})
	return current, err
}

// awaitUnlocked calls [Machine.waitUntilUnlocked] with the write timeout.
func (m *Machine) awaitUnlocked(ctx context.Context) (current *Guest, err error) {
	err = m.Timeouts.Write.Run(ctx, func(ctx context.Context) error {
		current, err = m.waitUntilUnlocked(ctx)
		return err
	})
	return current, err
}
