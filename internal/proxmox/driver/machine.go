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
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// errAnothersID is a guest whose id has gone to another.
var errAnothersID = errors.New("it was deleted")

// Limit bounds a wait, and names the attribute that sets it.
type Limit struct {
	Time      time.Duration
	Attribute string
}

// Seconds gives the limit that an attribute sets in seconds.
func Seconds(values tfvalue.Object, attribute string) Limit {
	return Limit{time.Duration(values.Int(attribute)) * time.Second, attribute}
}

// Bound runs do within the limit, and names its attribute if time runs out.
func (l Limit) Bound(ctx context.Context, do func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, l.Time)
	defer cancel()
	err := do(bounded)
	if err != nil && bounded.Err() != nil && ctx.Err() == nil {
		return fmt.Errorf("%w; %s sets that limit", err, l.Attribute)
	}
	return err
}

// Limits are those of a guest's operations.
type Limits struct {
	// Write covers any change without a limit of its own, and the wait for a lock.
	Write, Create, Move, Migrate, Start, Shutdown, Stop Limit
}

// Machine is a guest on the engine, for the length of one operation.
type Machine struct {
	Client *engine.Client
	// ID is 0 until a new guest exists. Node follows the guest when it moves.
	ID   int64
	Node string
	// Name names the guest in messages, as in `VM "web"`.
	Name string
	// Values are the planned attributes, or else the state.
	Values tfvalue.Object
	Limits Limits
	Record *Record

	input   guest.Input
	overlay Overlay
	layout  *Layout
	support generic.Support
	// identity, marks and owners are those of the guest as it was last read.
	identity identity
	marks    []string
	owners   map[string]int64
	// planned holds the values of a plan, and draft the changes of a plan or an apply.
	planned tfvalue.Object
	draft   *Draft
	// observed is the guest at the start of an apply.
	observed *Guest
	// kept lists the guest's own volumes that its destroy leaves, and unreferenced those that it
	// frees although the guest does not list them.
	kept         []string
	unreferenced []guest.Disk

	// have is the last configuration read, until the next write.
	have *Guest
	// wiring is the last one read that no edit has followed. Growing a disk leaves it.
	wiring *Guest
	// power is the last power state seen or brought about.
	power Power
	// stopped is whether this operation has had the guest down.
	stopped     bool
	managedByHA bool
	// cleanedUp is when the node has had the time to clean up after a shutdown.
	cleanedUp time.Time
}

func formatID(id int64) string { return strconv.FormatInt(id, 10) }

// At gives a path below the guest's own, such as "/config".
func (m *Machine) At(suffix string) engine.Path { return m.ref().At(suffix) }

func (m *Machine) ref() engine.Guest {
	return engine.Guest{ID: m.ID, Kind: m.layout.Kind, Node: m.Node}
}

// Have gives the guest's configuration, reading it again after every write.
func (m *Machine) Have(ctx context.Context) (*Guest, error) {
	if m.have != nil {
		return m.have, nil
	}
	err := m.following(ctx, func() error {
		rows, err := m.Client.List(ctx, m.At("/pending"), nil)
		if err == nil {
			m.have = m.layout.fromRows(m.ID, m.Node, rows)
			m.have.Owners, m.wiring = m.owners, m.have
		}
		return err
	})
	return m.have, err
}

// following runs a read, and again on the guest's new node if it has moved. A
// guest is gone only when the cluster says that its id is free.
func (m *Machine) following(ctx context.Context, read func() error) error {
	err := read()
	mayHaveMoved := []error{engine.ErrNotFound, engine.ErrUnexplained, engine.ErrNodeDown, engine.ErrPermission}
	if !slices.ContainsFunc(mayHaveMoved, func(kind error) bool { return errors.Is(err, kind) }) {
		return err
	}
	if free, idErr := m.Client.IDFree(ctx, m.ID); idErr != nil {
		return errors.Join(err, idErr)
	} else if free {
		return guest.ErrGone
	}
	listed, found, listErr := m.Client.Locate(ctx, m.ID)
	switch {
	case listErr != nil:
		return errors.Join(err, listErr)
	case found && listed.Kind != m.layout.Kind:
		return m.someoneElses()
	case found && listed.Node != m.Node:
		m.Node = listed.Node
		return read()
	case !found && errors.Is(err, engine.ErrNotFound):
		return fmt.Errorf("its id is in use, but this login cannot see where; it needs VM.Audit on /vms/%d: %w", m.ID, err)
	}
	return err
}

// Request is a write to the engine.
type Request struct {
	Method string
	Path   engine.Path
	Params wire.Object
}

// attempts bounds how often a write is sent after lost answers and concurrent edits.
const attempts = 8

// lateRequestTime is how long a request whose response was lost gets to show that it arrived.
const lateRequestTime = 3 * time.Second

// Ensure sends the request that next derives from the guest's configuration, or
// none if next gives nil because the guest needs none. After a lost answer, a
// concurrent edit or a move, it reads the guest again and asks next anew.
func (m *Machine) Ensure(ctx context.Context, limit Limit, next func(have *Guest) (*Request, error)) error {
	return limit.Bound(ctx, func(ctx context.Context) error {
		var failure error
		var lastSent time.Time
		lost, sent := false, 0
		return wait.Until(ctx, "the engine to take the change", func(ctx context.Context) (bool, error) {
			node := m.Node
			have, err := m.Have(ctx)
			if err != nil {
				return false, errors.Join(failure, err)
			}
			again := failure == nil || m.Node != node || errors.Is(failure, engine.ErrResponseLost) || errors.Is(failure, engine.ErrDigest)
			request, err := next(have)
			switch {
			case err != nil:
				return false, err
			case request == nil && (again || lost):
				return true, nil
			case !again || sent == attempts:
				return false, failure
			case lost && request.Method == http.MethodDelete && time.Since(lastSent) < lateRequestTime:
				// A deletion has no digest, so one that comes late could meet another guest under the id.
				m.Forget()
				return false, wait.NotYet("%w", failure)
			}
			_, failure = m.Client.Write(ctx, request.Method, request.Path, request.Params)
			lastSent = time.Now()
			m.have, sent, lost = nil, sent+1, lost || errors.Is(failure, engine.ErrResponseLost)
			if failure == nil || ctx.Err() != nil {
				return true, failure
			}
			return false, wait.NotYet("%w", failure)
		})
	})
}

// Forget drops the configuration last read, after a write that went round [Machine.Ensure].
func (m *Machine) Forget() { m.have = nil }

// unlocked waits until no task holds the guest, and gives its configuration.
func (m *Machine) unlocked(ctx context.Context) (have *Guest, err error) {
	err = wait.Until(ctx, m.Name+" to be unlocked", func(ctx context.Context) (bool, error) {
		if have, err = m.Have(ctx); err != nil || have.lock == "" || have.lock == hibernationLock {
			return true, err
		}
		m.Forget()
		return false, wait.NotYet("it is locked for a %s", have.lock)
	})
	return have, err
}

// awaitUnlocked is [Machine.unlocked] within the limit for writes.
func (m *Machine) awaitUnlocked(ctx context.Context) (have *Guest, err error) {
	err = m.Limits.Write.Bound(ctx, func(ctx context.Context) error {
		have, err = m.unlocked(ctx)
		return err
	})
	return have, err
}

// Afterwards is [guest.CleanupContext].
func Afterwards(ctx context.Context) (context.Context, context.CancelFunc) {
	return guest.CleanupContext(ctx)
}
