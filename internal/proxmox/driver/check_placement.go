package driver

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/disk"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// linkedVolume matches the name of a linked clone's volume, which starts with that of its base.
var linkedVolume = regexp.MustCompile(`^(\d+/)?base(vol)?-[^/]+/`)

// checkMigration refuses a migration that cannot move the guest's volumes.
func (m *Machine) checkMigration(ctx context.Context, cs *ChangeSet) {
	if !cs.Migrates() {
		return
	}
	node, targets := cs.Node(), cs.storageTargets()
	managed, _ := m.Client.IsHAManaged(ctx, m.ID)
	refuse := cs.RefuseMigration
	m.checkSnapshotsMigrate(ctx, cs)
	if len(cs.carried()) > 0 {
		if err := disk.CheckCarry(ctx, m.Client, m.engineGuest(), node); err != nil {
			refuse(err.Error() + ".")
		}
	}
	carried := cs.Current.Carried
	if m.observed != nil {
		carried = slices.Concat(carried, m.observed.Carried) // This apply may have finished an interrupted move.
	}
	for _, slot := range cs.Current.Keys(m.layout.Volumes.Holds) {
		volume := cs.Current.volumeIn(slot)
		from := StorageOf(volume)
		storage, _, _ := m.Client.FindStorage(ctx, m.Node, from)
		_, _, name := engine.SplitVolume(volume)
		switch {
		case storage == nil || cs.Removes(slot) || slices.Contains(carried, volume):
			continue
		case storage.Shared:
		case isUnused(slot) && !cs.Current.Owns(volume) && disk.IsReturning(ctx, m.Client, m.engineGuest(), volume):
			continue
		case !cs.Current.Owns(volume):
			refuse(
				fmt.Sprintf("%s is another owner's volume on storage %q, which is not shared, and the engine "+
					"migrates no such volume. Move it to a shared storage first, or remove it from the guest.", slot, from))
			continue
		case linkedVolume.MatchString(name):
			refuse(fmt.Sprintf("%s is a linked clone on storage %q, which is not shared, so it cannot leave its "+
				"template. Move it to another storage first, which makes it a full copy.", slot, from))
			continue
		}
		if kept, _, err := m.Client.FindStorage(ctx, node, from); kept != nil || err != nil || m.IsPlanned(from) {
			continue
		}
		problem := "Give all of its volumes there the same storage of that node"
		if storage.Shared {
			problem = "Make the storage available on that node"
		} else if to := targets[from]; to != "" && to != from {
			direct, _ := m.migratesDirectly(ctx, from, node, to, m.willMigrateOnline(cs))
			switch {
			case managed:
				problem = "The HA manager changes no storage in a migration. Move its volumes to a shared storage first"
			case !direct:
				problem = "A stopped guest's volumes cannot be copied between ZFS and another type in a migration. " +
					"Move them to a storage that both nodes have first"
			default:
				continue
			}
		}
		refuse(fmt.Sprintf("That node has no storage %q, which holds %s. %s.", from, slot, problem))
	}
}

// willMigrateOnline reports whether the guest will still be running when it migrates.
func (m *Machine) willMigrateOnline(cs *ChangeSet) bool {
	stops := m.Running() && cs.Values.Known("started") && !cs.Values.Bool("started") || cs.Values.Bool("template")
	return m.migratesOnline() && !stops && !cs.migrationCost().NeedsRestart()
}

// RefuseMigration fails the plan of a migration that the user asked for. It only warns of one that repairs drift.
func (cs *ChangeSet) RefuseMigration(detail string) {
	isEdit := cs.Node() != cs.PrivateState.DeclaredNode
	cs.RefuseEdit(isEdit, fmt.Sprintf("%s cannot migrate to node_name %q", cs.Name, cs.Node()), detail)
}

// checkSnapshotsMigrate refuses a migration of local volumes whose snapshots cannot go with them.
func (m *Machine) checkSnapshotsMigrate(ctx context.Context, cs *ChangeSet) {
	var held []engine.VolumeUse
	if cs.Current.Has(snapshotParentKey) {
		held, _ = m.Client.SnapshotVolumes(ctx, m.engineGuest())
	}
	keep := cs.Values.Int(guest.SnapshotsAttribute)
	if len(held) > 0 && keep == 0 && cs.Values.Known(guest.SnapshotsAttribute) {
		// The provider's own snapshots are deleted before the migration.
		snapshots, _ := m.Snapshots(ctx)
		held = slices.DeleteFunc(held, func(use engine.VolumeUse) bool {
			return slices.ContainsFunc(snapshots, func(snapshot guest.Snapshot) bool {
				return snapshot.Name == use.Snapshot && snapshot.IsFromRestartOf(formatID(m.ID))
			})
		})
	}
	if keep > 0 && m.Running() && cs.migrationCost().NeedsRestart() {
		current, _ := m.Client.GuestVolumes(ctx, m.engineGuest())
		held = slices.Concat(held, slices.DeleteFunc(current, engine.VolumeUse.Unused))
	}
	for _, use := range held {
		storage, _, _ := m.Client.FindStorage(ctx, m.Node, StorageOf(use.Volume))
		if storage == nil || storage.Shared || strings.Contains(use.Volume, "cloudinit") {
			continue
		}
		travels := storage.Type == "zfspool" || storage.Type == "btrfs" || strings.HasSuffix(use.Volume, ".qcow2")
		if travels && cs.Current.Owns(use.Volume) {
			continue
		}
		holder := use.String()
		advice := "Delete that snapshot first. Setting snapshots_before_restart = 0 deletes those that the provider took."
		if use.Snapshot == "" {
			holder = "the snapshot that snapshots_before_restart takes for the migration's restart"
			advice = "Set snapshots_before_restart = 0 for this apply."
		}
		cs.RefuseMigration(fmt.Sprintf("%s is not on a shared storage, and cannot migrate as part of %s. %s",
			use.Volume, holder, advice))
		return
	}
}

// checkClone refuses a clone that could be created but not moved to its target node.
func (m *Machine) checkClone(ctx context.Context, cs *ChangeSet) {
	if !cs.IsNew() || !cs.Values.Known("clone.vm_id") || !cs.Values["clone"].IsFullyKnown() {
		return
	}
	node := cs.Node()
	full := cs.Values.Bool("clone.full")
	to := cs.Values.String("clone.datastore_id")
	if full && to != "" {
		m.CheckStorage(ctx, cs, "clone.datastore_id", to, true)
	}
	// The same apply may create the source, so a missing source is not an error yet.
	listed, found, _ := m.Client.LocateSource(ctx, cs.Values.Int("clone.vm_id"))
	if !found || listed.Node == node {
		return
	}
	uses, _ := m.Client.GuestVolumes(ctx, listed)
	source := &Machine{Client: m.Client, Node: listed.Node}
	for _, use := range uses {
		from := StorageOf(use.Volume)
		if _, content, _ := engine.SplitVolume(use.Volume); from == "" || content != "" || use.Unused() {
			continue
		}
		if storage, _, _ := m.Client.FindStorage(ctx, listed.Node, from); storage == nil || storage.Shared {
			continue
		}
		if !full {
			cs.Refuse(fmt.Sprintf("%s cannot be a linked clone on node_name %q", cs.Name, node), fmt.Sprintf(
				"Its source has %s on storage %q of node %q, which is not shared. "+
					"Set clone.full = true, or node_name = %[3]q.",
				use.Slot, from, listed.Node))
			return
		}
		if !source.canReach(ctx, from, node, to) {
			cs.Refuse(fmt.Sprintf("%s cannot be cloned to node_name %q", cs.Name, node), fmt.Sprintf(
				"Its source has %s on storage %q of node %q, and the copy has no way from there. Set clone.datastore_id "+
					"to a storage that both nodes have, or to one on %q that is ZFS only if %[2]q is.",
				use.Slot, from, listed.Node, node))
			return
		}
	}
}

// canReach reports whether a copy of a volume on the storage from can be moved to another node. If to is not
// "", the copy must end up on that storage.
func (m *Machine) canReach(ctx context.Context, from, node, to string) bool {
	has := func(node, id string) bool {
		storage, _, err := m.Client.FindStorage(ctx, node, id)
		return storage != nil || err != nil || m.Client.IsPlanned(id)
	}
	if has(node, from) || to != "" && has(m.Node, to) {
		return true
	}
	direct, _ := m.migratesDirectly(ctx, from, node, to, false)
	return to != "" && direct
}
