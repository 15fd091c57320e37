package proxmox

import (
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/sim/server"
)

// requestRollback starts the rollback task. With the start parameter, a separate task then starts the guest,
// and the rollback succeeds even if that task fails.
func requestRollback(r *request, kind *guestKind) (any, error) {
	if r.params.flag("start") {
		if err := r.require("/vms/"+r.params["vmid"], "VM.PowerMgmt"); err != nil {
			return nil, err
		}
	}
	return r.spawnTask(kind.taskPrefix+"rollback", r.params["vmid"], func(t *task) error {
		var g *guest
		err := t.withGuestLock(kind, t.params.number("vmid"), lockTimeout, func() (err error) {
			if err := t.simulateWork(); err != nil {
				return err
			}
			if g, err = t.localGuest(kind); err != nil {
				return err
			}
			return t.rollBack(g, t.params["snapname"])
		})
		if err != nil || !t.params.flag("start") || g.running {
			return err
		}
		starter := t.asRoot(g)
		starter.caller = t.caller
		if starter.goesToHA(g) {
			_ = t.await(starter.forkHAStart(g))
		} else {
			_ = t.await(starter.forkStart(kind))
		}
		return nil
	}).upid, nil
}

// rollBack cuts the guest's power, and leaves it locked if a volume is missing.
func (t *task) rollBack(g *guest, name string) error {
	snapshot, err := g.snapshotNamed(name)
	if err := firstError(err, t.checkRollback(g, name, snapshot), t.checkUnlocked(g)); err != nil {
		return err
	}
	defer t.watchDevices(g)()
	g.pending, g.deleting = values{}, map[string]bool{}
	t.powerOff(g, PowerStop)
	for _, id := range g.snapshotVolumes(snapshot) {
		v := t.volume(g.node, id)
		if v == nil || v.snapshotIndex(name) < 0 {
			g.config["lock"] = "rollback"
			return t.snapshotCommandFailed(g, "-a", id)
		}
		state := v.snapshots[v.snapshotIndex(name)]
		v.data, v.size = state.data, state.size
		v.record(server.Overwritten)
	}
	t.recordGuest(server.Overwritten, g)
	g.restoreConfig(snapshot)
	g.config["parent"] = name
	if snapshot.has("vmstate") {
		return g.kind.start(t, g)
	}
	return nil
}

func (c *cluster) checkRollback(g *guest, name string, snapshot values) error {
	for _, id := range g.snapshotVolumes(snapshot) {
		v := c.volume(g.node, id)
		if v != nil && v.storage.is("zfspool") && v.snapshotIndex(name) < len(v.snapshots)-1 {
			return failf("can't rollback, '%s' is not most recent snapshot on '%s'", name, id)
		}
	}
	if snapshot.has("snapstate") {
		return failf("unable to rollback to incomplete snapshot (snapstate = %s)", snapshot["snapstate"])
	}
	return nil
}

// restoreConfig replaces the configuration with a snapshot's, but keeps the description and the unused volumes.
// Disks that were added after the snapshot become unused, whoever owns them.
func (g *guest) restoreConfig(snapshot values) {
	restored := attachedVolumes(g.kind, snapshot)
	for _, id := range g.snapshotVolumes(g.config) {
		if !slices.Contains(restored, id) {
			g.addUnused(id)
		}
	}
	maps.DeleteFunc(g.config, func(key, _ string) bool { return key != "description" && baseKey(key) != "unused" })
	g.config.merge(snapshot.without("description", "snaptime", "vmstate"))
	g.dropAttachedUnused()
	renewGenerationID(g.config)
}

// renewGenerationID generates a new vmgenid for a VM that has one.
func renewGenerationID(config values) {
	if config.has("vmgenid") && config["vmgenid"] != "0" {
		config["vmgenid"] = uuid.NewString()
	}
}
