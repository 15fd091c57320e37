package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/wait"
	"github.com/virtform/virtform/internal/wire"
)

// Migrates reports whether the guest moves to another node, or may.
func (d *Draft) Migrates() bool {
	return !d.New() && (d.Values.Bool("migrate") || d.Values.Unknown("migrate")) && d.Values.String("node_name") != d.Have.Node
}

// Converts reports whether the guest becomes a template, or may.
func (d *Draft) Converts() bool {
	return (d.Values.Bool("template") || d.Values.Unknown("template")) && !d.Have.Is("template")
}

func (d *Draft) migration() []Step {
	if !d.Migrates() {
		return nil
	}
	target := d.Values.String("node_name")
	return []Step{{
		Name: fmt.Sprintf("migrate it to node %q", target), Attributes: []string{"node_name"}, Cost: d.MigrationCost,
		Run: func(ctx context.Context, m *Machine) error { return m.migrate(ctx, target, d.TargetStorage) },
	}}
}

// migrate moves the guest, and returns when it has arrived. Storage says where
// local disks go, or is "" for the storages that they are on.
func (m *Machine) migrate(ctx context.Context, target, storage string) error {
	err := m.Ensure(ctx, m.Limits.Migrate, func(have *Guest) (*Request, error) {
		if have.Node == target {
			return nil, nil
		}
		params := wire.Object{"target": target}
		if m.layout.Kind == engine.QEMU && m.power != Stopped {
			params["online"], params["with-local-disks"] = true, true
		}
		if name := map[engine.Kind]string{engine.QEMU: "targetstorage", engine.LXC: "target-storage"}[m.layout.Kind]; storage != "" {
			params[name] = storage
		}
		return &Request{Method: http.MethodPost, Path: m.At("/migrate"), Params: params}, nil
	})
	if err != nil {
		return err
	}
	return m.Limits.Migrate.Bound(ctx, func(ctx context.Context) error { return m.arrive(ctx, target) })
}

// StorageMap spells a [Draft.TargetStorage], from each storage to the one that takes its volumes.
func StorageMap(targets map[string]string) string {
	var pairs []string
	for _, from := range slices.Sorted(maps.Keys(targets)) {
		if targets[from] != from {
			pairs = append(pairs, from+":"+targets[from])
		}
	}
	if len(pairs) == 0 {
		return ""
	}
	return strings.Join(append(pairs, "1"), ",") // "1" leaves other storages as they are
}

// arrive waits for the guest on a node. For an HA guest, the migration task
// only files a request.
func (m *Machine) arrive(ctx context.Context, node string) error {
	m.Forget()
	return wait.Until(ctx, fmt.Sprintf("%s to arrive on node %q", m.Name, node), func(ctx context.Context) (bool, error) {
		status, err := m.Client.Status(ctx, m.layout.Kind, node, m.ID)
		if errors.Is(err, engine.ErrNotFound) {
			return false, wait.NotYet("it is still on node %q", m.Node)
		}
		if err == nil {
			m.Node = node
		}
		return status.Lock != "migrate", err
	})
}

// pool gives the pool that the guest is to be in. As "" is also how an omitted
// pool is spelled, it asks to leave only a pool that was declared.
func (d *Draft) pool() string {
	if pool := d.Values.String("pool_id"); pool != "" || d.Values.Known("pool_id") && d.Record.Confirmed {
		return pool
	}
	return d.Have.Pool
}

func (d *Draft) pooling() []Step {
	pool := d.pool()
	if pool == d.Have.Pool {
		return nil
	}
	return []Step{{
		Name: "change its pool", Attributes: []string{"pool_id"},
		Run: func(ctx context.Context, m *Machine) error { return m.join(ctx, pool) },
	}}
}

// join puts the guest into a pool, or into none for "".
func (m *Machine) join(ctx context.Context, pool string) error {
	return m.Ensure(ctx, m.Limits.Write, func(*Guest) (*Request, error) {
		current, err := m.Client.PoolOf(ctx, m.ID, pool)
		if err != nil || current == pool {
			return nil, err
		}
		params := wire.Object{"poolid": pool, "vms": formatID(m.ID), "allow-move": true}
		if pool == "" {
			params = wire.Object{"poolid": current, "vms": formatID(m.ID), "delete": true}
		}
		return &Request{Method: http.MethodPut, Path: engine.At("/pools"), Params: params}, nil
	})
}

func (d *Draft) conversion() []Step {
	if !d.Converts() {
		return nil
	}
	step := Step{Name: "convert it to a template", Attributes: []string{"template"}, Run: convert}
	if d.Have.Power != Stopped {
		step.Notices = []guest.Notice{{
			Summary: fmt.Sprintf("%s will be shut down to become a template", d.Name),
			Detail:  "A template cannot be started or turned back, only cloned.",
		}}
	}
	return []Step{step}
}

func convert(ctx context.Context, m *Machine) error {
	err := m.Ensure(ctx, m.Limits.Write, func(have *Guest) (*Request, error) {
		if have.Is("template") {
			return nil, nil
		}
		return &Request{Method: http.MethodPost, Path: m.At("/template")}, nil
	})
	if err != nil {
		return err
	}
	// For a container, the answer does not name the task that converts it.
	return m.Limits.Write.Bound(ctx, func(ctx context.Context) error {
		return wait.Until(ctx, m.Name+" to become a template", func(ctx context.Context) (bool, error) {
			m.Forget()
			have, err := m.Have(ctx)
			return err == nil && have.Is("template"), err
		})
	})
}
