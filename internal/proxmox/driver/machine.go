package driver

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/wait"
	"github.com/virtform/virtform/internal/wire"
)

// errGone is the cluster's word that no guest has the id.
var errGone = errors.New("it no longer exists")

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
	Write, Create, Migrate, Start, Shutdown, Stop Limit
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

	overlay Overlay
	layout  *Layout
	// have is the last configuration read, until the next write.
	have *Guest
	// wiring is the last one read that no edit has followed. Growing a disk leaves it.
	wiring *Guest
	// power is the last power state seen or brought about.
	power Power
	// stopped is whether this operation has had the guest down.
	stopped bool
	// written lists the keys that it has edited, or tried to.
	written []string
}

func formatID(id int64) string { return strconv.FormatInt(id, 10) }

// At gives a path below the guest's own, such as "/config".
func (m *Machine) At(suffix string) engine.Path { return m.pathOf(m.Node, m.ID, suffix) }

func (m *Machine) pathOf(node string, id int64, suffix string) engine.Path {
	return engine.At("/nodes/{node}/"+string(m.layout.Kind)+"/{vmid}"+suffix, node, formatID(id))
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
			m.wiring = m.have
		}
		return err
	})
	return m.have, err
}

// following runs a read, and again on the guest's new node if it has moved. A
// guest is gone only when the cluster says that its id is free.
func (m *Machine) following(ctx context.Context, read func() error) error {
	err := read()
	if !errors.Is(err, engine.ErrNotFound) && !errors.Is(err, engine.ErrNodeDown) && !errors.Is(err, engine.ErrPermission) {
		return err
	}
	if free, idErr := m.Client.IDFree(ctx, m.ID); idErr != nil {
		return errors.Join(err, idErr)
	} else if free {
		return errGone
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

// isAnother reports whether have is another than the recorded guest, and in doubt that it is.
func (m *Machine) isAnother(ctx context.Context, record *Record, have *Guest) bool {
	if !record.isAnother(have) {
		return false
	}
	// Without Sys.Audit, the log lacks other users' tasks.
	if m.layout.DestroyTask == "" || have.Node != record.node() || m.Client.Require(ctx, "/nodes/"+have.Node, "Sys.Audit") != nil {
		return true
	}
	query := wire.Object{"vmid": m.ID, "typefilter": m.layout.DestroyTask, "since": record.Met, "source": "all", "limit": 1}
	destroyed, err := m.Client.List(ctx, engine.At("/nodes/{node}/tasks", have.Node), query)
	return err != nil || len(destroyed) > 0
}

func (m *Machine) someoneElses() error {
	return fmt.Errorf("it was deleted, and id %d now belongs to another guest. Forget it with `tofu state rm`; "+
		"then apply to make a new one, or import the other guest if it is to take its place", m.ID)
}

// Request is a write to the engine.
type Request struct {
	Method string
	Path   engine.Path
	Params wire.Object
}

// attempts bounds how often a write is sent after lost answers and concurrent edits.
const attempts = 8

// Ensure sends the request that next derives from the guest's configuration, or
// none if next gives nil because the guest needs none. After a lost answer, a
// concurrent edit or a move, it reads the guest again and asks next anew.
func (m *Machine) Ensure(ctx context.Context, limit Limit, next func(have *Guest) (*Request, error)) error {
	return limit.Bound(ctx, func(ctx context.Context) error {
		var failure error
		lost, sent := false, 0
		return wait.Until(ctx, "the engine to take the change", func(ctx context.Context) (bool, error) {
			node := m.Node
			have, err := m.Have(ctx)
			if err != nil {
				return false, errors.Join(failure, err)
			}
			again := failure == nil || m.Node != node || errors.Is(failure, engine.ErrLostAnswer) || errors.Is(failure, engine.ErrDigest)
			request, err := next(have)
			switch {
			case err != nil:
				return false, err
			case request == nil && (again || lost):
				return true, nil
			case !again || sent == attempts:
				return false, failure
			}
			_, failure = m.Client.Write(ctx, request.Method, request.Path, request.Params)
			m.have, sent, lost = nil, sent+1, lost || errors.Is(failure, engine.ErrLostAnswer)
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

// afterwardsTime bounds finding out what exists after a failure or Ctrl-C.
const afterwardsTime = 30 * time.Second

// Afterwards gives a short context for tidying up, which outlives an interrupted one.
func Afterwards(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), afterwardsTime)
}
