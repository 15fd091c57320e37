package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/disk"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wait"
)

// Migrates reports whether the guest will or may move to another node.
func (cs *ChangeSet) Migrates() bool {
	allowed := cs.Values.Bool("migrate") || cs.Values.Unknown("migrate")
	if HasNodeSet(cs.Values) {
		allowed = !slices.Contains(cs.Values.Strings(nodeSetAttribute), cs.Current.Node)
	}
	return !cs.IsNew() && allowed && cs.Values.String("node_name") != cs.Current.Node
}

func (cs *ChangeSet) migrationSteps() []Step {
	if !cs.Migrates() {
		return nil
	}
	cause, direction := "node_name", fmt.Sprintf("to node %q", cs.Values.String("node_name"))
	if HasNodeSet(cs.Values) {
		cause = nodeSetAttribute
		direction = fmt.Sprintf("away from node %q, which is not in %s", cs.Current.Node, cause)
	}
	move := cs.guestEffect(effect.Migrate, direction)
	move.Possible = len(cs.migrationUnknowns()) > 0
	step := Step{
		Name: fmt.Sprintf("migrate it to node %q", cs.Node()), Attributes: []string{cause},
		Cost: cs.migrationCost(), Effects: effect.List{move},
		// Every guest takes this path, because the plan sees no standalone disk that a killed run left detached.
		Run: func(ctx context.Context, m *Machine) error {
			return m.migrateWithDisks(ctx, cs.Node(), cs.storageTargets())
		},
	}
	for _, e := range disk.CarryEffects(cs.carried()) {
		e.Possible = move.Possible
		e.Reason = cause
		step.Effects = append(step.Effects, e)
	}
	if move.Possible && step.Cost.NeedsRestart() {
		// The guest may already be on that node. mayRestart reports the possible restart instead.
		step.Cost = guest.Live
	}
	return []Step{step}
}

// migrationUnknowns lists the unknown attributes that decide whether the guest migrates.
func (cs *ChangeSet) migrationUnknowns() []string {
	names := []string{"node_name", "migrate"}
	if HasNodeSet(cs.Values) {
		names = []string{nodeSetAttribute}
	}
	return slices.DeleteFunc(names, func(name string) bool { return cs.Values[name].IsFullyKnown() })
}

// MigrationStepCost is the cost of a step that must stay next to the migration. If the migration waits for the
// guest to stop, so must that step.
func (cs *ChangeSet) MigrationStepCost() guest.Cost {
	return offlineIf(cs.Migrates() && len(cs.migrationUnknowns()) == 0 && cs.migrationCost().NeedsRestart())
}

// carried lists the standalone disks that stay attached, and that the engine would not migrate.
func (cs *ChangeSet) carried() []string {
	return slices.DeleteFunc(slices.Clone(cs.Current.Carried), func(volume string) bool {
		return !slices.ContainsFunc(cs.Current.SlotsOf(volume), func(slot string) bool { return !cs.Removes(slot) })
	})
}

func (cs *ChangeSet) migrationCost() guest.Cost {
	return max(cs.MigrationCost, offlineIf(len(cs.carried()) > 0 || cs.Current.HasLocalSnapshot))
}

// snapshotParentKey names the snapshot that a guest's present state descends from.
const snapshotParentKey = "parent"

// hasLocalSnapshot reports whether a VM has a snapshot and a volume on storage that is not shared.
func (m *Machine) hasLocalSnapshot(ctx context.Context, current *Guest) bool {
	if m.layout.Kind != engine.QEMU || !current.Has(snapshotParentKey) {
		return false
	}
	return slices.ContainsFunc(current.Keys(m.layout.Volumes.Holds), func(slot string) bool {
		// If the storage cannot be read, the engine refuses a live migration that it cannot make.
		storage, _, _ := m.Client.FindStorage(ctx, current.Node, StorageOf(current.volumeIn(slot)))
		return storage != nil && !storage.Shared
	})
}

// migrateWithDisks migrates the guest, and takes its standalone disks along. It must be stopped if it has any.
func (m *Machine) migrateWithDisks(ctx context.Context, node string, targets map[string]string) error {
	defer m.Invalidate()
	err := disk.Carry(ctx, m.Client, m.engineGuest(), node, func(ctx context.Context) error {
		m.Invalidate()
		return m.migrate(ctx, node, targets)
	})
	m.lastDevices = nil
	if errors.Is(err, disk.ErrDetached) {
		return fmt.Errorf("%w; %w", err, guest.ErrMustStayDown)
	}
	return err
}

// migrate moves the guest to a node and waits until it has arrived. Targets maps each storage that holds its
// local volumes to the storage that should receive them.
func (m *Machine) migrate(ctx context.Context, node string, targets map[string]string) error {
	storageMap, err := m.storageMap(ctx, node, targets)
	if err != nil {
		return err
	}
	from := m.Node
	began := time.Now()
	err = m.Ensure(ctx, m.Timeouts.Migrate, func(current *Guest) (*api.Call, error) {
		if current.Node == node {
			return nil, nil
		}
		params := api.PostNodeGuestMigrateParams{Target: new(node)}
		if m.migratesOnline() {
			params.Online = new(true)
			params.WithLocalDisks = new(true)
		}
		// VMs and containers spell this parameter differently.
		switch {
		case storageMap == "":
		case m.layout.Kind == engine.LXC:
			params.TargetStorage = new(storageMap)
		default:
			params.Targetstorage = new(storageMap)
		}
		return new(api.PostNodeGuestMigrate(m.Ref(), params).Call), nil
	})
	if err != nil {
		return err
	}
	return m.Timeouts.Migrate.Run(ctx, func(ctx context.Context) error { return m.waitForArrival(ctx, from, node, began) })
}

func (m *Machine) migratesOnline() bool { return m.layout.Kind == engine.QEMU && m.power != Stopped }

// storageMap formats the pairs of storages between which the migration itself can move volumes. Volumes on an
// omitted storage keep that storage, and are moved after the migration.
func (m *Machine) storageMap(ctx context.Context, node string, targets map[string]string) (string, error) {
	var pairs []string
	for _, from := range slices.Sorted(maps.Keys(targets)) {
		if targets[from] == from {
			continue
		}
		direct, err := m.migratesDirectly(ctx, from, node, targets[from], m.migratesOnline())
		if err != nil {
			return "", err
		}
		if direct {
			pairs = append(pairs, from+":"+targets[from])
		}
	}
	return strings.Join(pairs, ","), nil
}

// migratesDirectly reports whether a migration can move volumes from one storage to another on the target
// node. An offline migration streams the volumes, and ZFS reads and writes only its own stream format.
func (m *Machine) migratesDirectly(ctx context.Context, from, node, to string, online bool) (bool, error) {
	source, _, sourceErr := m.Client.FindStorage(ctx, m.Node, from)
	target, _, targetErr := m.Client.FindStorage(ctx, node, to)
	if source == nil || target == nil {
		return true, errors.Join(sourceErr, targetErr) // The engine says what is wrong.
	}
	return online || (source.Type == "zfspool") == (target.Type == "zfspool"), nil
}

// waitForArrival waits until the guest is on a node. For an HA guest, the migration task only submits a request.
func (m *Machine) waitForArrival(ctx context.Context, from, node string, began time.Time) error {
	m.Invalidate()
	begun := false
	return wait.Until(ctx, fmt.Sprintf("%s to arrive on node %q", m.Name, node), func(ctx context.Context) (bool, error) {
		status, err := m.Client.LiveStatus(ctx, m.layout.Kind, node, m.ID)
		if err == nil {
			m.Node = node
		}
		if !errors.Is(err, engine.ErrNotFound) && !errors.Is(err, engine.ErrUnexplained) {
			return status.Lock != "migrate", err
		}
		if left, err := m.Client.LiveStatus(ctx, m.layout.Kind, from, m.ID); err == nil && left.HA {
			moving := left.HAState == "migrate" || left.HAState == "relocate"
			if !moving && (begun || m.migrationFailedSince(ctx, began)) {
				return false, m.haFailure(ctx, "migrate")
			}
			begun = begun || moving
		}
		return false, wait.NotYet("it is still on node %q", from)
	})
}

// migrationFailedSince reports whether a migration task has failed since the given time. The HA manager's
// attempt may end before the guest is ever seen migrating.
func (m *Machine) migrationFailedSince(ctx context.Context, since time.Time) bool {
	// If the log cannot be read, the caller keeps waiting.
	failed, _ := m.Client.ListTasks(ctx, m.Node, api.GetNodeTasksParams{
		Vmid:       new(m.ID),
		Typefilter: new(m.layout.taskType("migrate")),
		Errors:     new(true),
		Since:      new(since.Unix()),
	})
	return len(failed) > 0
}
