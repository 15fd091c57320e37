package driver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/wait"
	"github.com/virtform/virtform/internal/wire"
)

// claim is one way to make a guest.
type claim struct {
	// send starts the task that makes the guest under an id.
	send func(ctx context.Context, id int64) (engine.Task, error)
	// ours tells the guest that send makes from one that someone else made.
	ours func(*Guest) bool
	// uncertain is whether a request may have made the guest without our knowing.
	uncertain bool
}

// Create makes a guest from nothing. Ours recognises it after a lost answer.
func (m *Machine) Create(ctx context.Context, params wire.Object, ours func(*Guest) bool) error {
	m.withPool(params)
	return m.claim(ctx, &claim{ours: ours, send: func(ctx context.Context, id int64) (engine.Task, error) {
		params["vmid"] = id
		return m.Client.Start(ctx, http.MethodPost, engine.At("/nodes/{node}/"+string(m.layout.Kind), m.Node), params)
	}})
}

func (m *Machine) withPool(params wire.Object) {
	if pool := m.Values.String("pool_id"); pool != "" {
		params["pool"] = pool
	}
}

// Clone makes the guest from the source in its clone block, on its own node.
// NameKey is the key and parameter that holds the name, which may be "".
func (m *Machine) Clone(ctx context.Context, nameKey, name string) error {
	home := m.Node
	source, err := m.source(ctx)
	if err != nil {
		return err
	}
	params := wire.Object{"full": m.Values.Bool("clone.full")}
	if m.withPool(params); name != "" {
		params[nameKey] = name
	}
	storage := ""
	if m.Values.Bool("clone.full") {
		storage = m.Values.String("clone.datastore_id")
	}
	copyTo := func(node, storage string) error {
		m.Node = node
		return m.claim(ctx, &claim{
			ours: func(g *Guest) bool { return name == "" || g.Config[nameKey] == name },
			send: func(ctx context.Context, id int64) (engine.Task, error) {
				return m.Client.Start(ctx, http.MethodPost, source.At("/clone"), cloneParams(params, id, source.Node, node, storage))
			},
		})
	}
	// Only a source on shared storage can be cloned to another node. Any other
	// is cloned beside itself, and the clone is migrated.
	var refused *engine.Fault
	if err := copyTo(home, storage); home == source.Node || m.ID != 0 || !errors.As(err, &refused) || refused.Unwrap() != nil {
		return err
	}
	storages, err := m.Client.Storages(ctx, source.Node)
	if err != nil {
		return err
	}
	beside := ""
	if slices.ContainsFunc(storages, func(s engine.Storage) bool { return s.ID == storage && s.Active }) {
		beside, storage = storage, ""
	}
	if err := copyTo(source.Node, beside); err != nil {
		return err
	}
	return m.migrate(ctx, home, storage)
}

func cloneParams(common wire.Object, id int64, from, to, storage string) wire.Object {
	params := common.Clone()
	if params["newid"] = id; to != from {
		params["target"] = to
	}
	if storage != "" {
		params["storage"] = storage
	}
	return params
}

// source finds the guest that is to be cloned.
func (m *Machine) source(ctx context.Context) (*Machine, error) {
	source := &Machine{Client: m.Client, ID: m.Values.Int("clone.vm_id"), Node: m.Values.String("clone.node_name"), layout: m.layout}
	if source.Node == "" {
		source.Node = m.Node
	}
	_, err := source.Have(ctx)
	switch {
	case errors.Is(err, errGone):
		return nil, fmt.Errorf("clone.vm_id is %d, and no guest has that id", source.ID)
	case errors.Is(err, engine.ErrPermission):
		return source, nil // cloning needs no right to read the source
	}
	return source, err
}

// claim makes the guest under its vm_id, or else under a free one. Afterwards
// m.ID is set if, and only if, a guest of ours exists.
func (m *Machine) claim(ctx context.Context, c *claim) error {
	fixed := m.Values.Int("vm_id")
	id, lost := fixed, 0
	err := m.Limits.Create.Bound(ctx, func(ctx context.Context) error {
		if err := m.requireFree(ctx, fixed); err != nil {
			return err
		}
		again := func(err error) bool {
			if errors.Is(err, engine.ErrLostAnswer) {
				lost++
				return lost < attempts
			}
			return errors.Is(err, engine.ErrLockTimeout) || errors.Is(err, engine.ErrLocked) || errors.Is(err, engine.ErrExists) && fixed == 0
		}
		return wait.Retry(ctx, "a free id and free locks", again, func(ctx context.Context) (err error) {
			if id == 0 {
				if id, err = m.Client.NextID(ctx); err != nil {
					return err
				}
			}
			if err = m.attempt(ctx, c, id); errors.Is(err, engine.ErrExists) {
				id, c.uncertain = fixed, false
			}
			return err
		})
	})
	if m.ID = id; err != nil && (!c.uncertain || !m.leftBehind(ctx, c)) {
		m.ID = 0
	}
	m.Forget()
	return err
}

// requireFree refuses a chosen id that is taken. A lost answer could otherwise
// pass the guest that has it for ours.
func (m *Machine) requireFree(ctx context.Context, id int64) error {
	if id == 0 {
		return nil
	}
	free, err := m.Client.IDFree(ctx, id)
	if err == nil && !free {
		return fmt.Errorf("a guest with vm_id %d already exists. Choose another id, leave vm_id out, or import that guest", id)
	}
	return err
}

func (m *Machine) attempt(ctx context.Context, c *claim, id int64) error {
	task, err := c.send(ctx, id)
	sent := err == nil
	if sent {
		err = m.Client.Await(ctx, task)
	}
	if errors.Is(err, engine.ErrExists) && c.uncertain {
		m.ID, m.have = id, nil
		have, readErr := m.unlocked(ctx)
		switch {
		case errors.Is(readErr, errGone):
			return engine.ErrLockTimeout // the earlier request failed after all, so the id is free again
		case readErr != nil || c.ours(have):
			return readErr
		}
	}
	// The engine takes back what a failed task made.
	c.uncertain = c.uncertain || errors.Is(err, engine.ErrLostAnswer) || err != nil && sent && !errors.As(err, new(*engine.TaskError))
	return err
}

// appearanceTime is how long a task that was started gets to claim its id.
const appearanceTime = 3 * time.Second

// leftBehind reports whether a request of unknown outcome made, or is making, the guest.
func (m *Machine) leftBehind(ctx context.Context, c *claim) bool {
	ctx, cancel := Afterwards(ctx)
	defer cancel()
	deadline := time.Now().Add(appearanceTime)
	m.Forget()
	err := wait.Retry(ctx, m.Name+" to appear",
		func(err error) bool { return errors.Is(err, errGone) && time.Now().Before(deadline) },
		func(ctx context.Context) error { _, err := m.Have(ctx); return err })
	if err != nil {
		// In doubt the id is kept: the next refresh drops it if it is free.
		return !errors.Is(err, errGone)
	}
	return m.have.lock != "" || c.ours(m.have)
}
