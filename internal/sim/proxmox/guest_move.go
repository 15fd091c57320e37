package proxmox

import (
	"cmp"
	"strings"

	"github.com/virtform/virtform/internal/sim/server"
)

// storageMap is the targetstorage parameter: source to target, with "" for any source.
type storageMap map[string]string

func parseStorageMap(pairs []string) storageMap {
	mapped := storageMap{}
	for _, pair := range pairs {
		if source, target, both := strings.Cut(pair, ":"); both {
			mapped[source] = target
		} else if pair != "1" {
			mapped[""] = pair
		}
	}
	return mapped
}

func (m storageMap) target(source string) string { return cmp.Or(m[source], m[""], source) }

// migrationTarget finds the node that the target parameter names.
func (r *request) migrationTarget() (*node, error) {
	target := r.nodeNamed(r.params["target"])
	switch target {
	case r.node:
		return nil, badParam("target", "target is local node.")
	case nil:
		return nil, failf("no such cluster node '%s'", r.params["target"])
	}
	return target, nil
}

// localVolumes lists the guest's volumes that only its own node can reach.
func (c *cluster) localVolumes(g *guest) []*volume {
	var local []*volume
	for _, id := range g.volumeIDs() {
		if v := c.volume(g.node, id); v != nil && !v.storage.shared() {
			local = append(local, v)
		}
	}
	return local
}

// relocate moves a guest to a node, with its local disks. A disk keeps its name unless
// that is taken there. Nothing moves unless everything can.
func (c *cluster) relocate(g *guest, target *node, storages storageMap) error {
	destinations := map[*volume]*storage{}
	local := c.localVolumes(g)
	for _, v := range local {
		if v.owner == 0 {
			continue
		}
		destination, err := c.activeStorage(target, storages.target(v.storage.id))
		if err != nil {
			return err
		}
		destinations[v] = destination
	}
	for _, v := range local {
		if destination := destinations[v]; destination != nil {
			before := v.id()
			g.renameVolume(before, v.moveTo(destination, v.owner).id())
		}
	}
	g.node = target
	c.recordGuest(server.Moved, g)
	return nil
}

// renameVolume rewrites every reference to a volume.
func (g *guest) renameVolume(from, to string) {
	for _, config := range g.configs() {
		for key, value := range config {
			if g.kind.volumeIn(key, value) == from {
				config[key] = strings.Replace(value, from, to, 1)
			}
		}
	}
}

// forkMigration starts the task that migrates the request's guest. obstacle says what
// stands in the way, if anything. As in the engine, the reason is only in the task's log.
func (r *request) forkMigration(taskType string, g *guest, target *node, storages storageMap, obstacle func(g *guest) error) string {
	return r.spawn(taskType, g.vmid(), func(t *task) error {
		err := t.withGuestLock(g.kind, g.id, lockPatience, func() error {
			if _, err := t.guestHere(g.kind); err != nil {
				return err
			}
			if target.down {
				return failf("Can't connect to destination address using public key")
			}
			if err := firstError(t.checkUnlocked(g), obstacle(g)); err != nil {
				return err
			}
			g.config["lock"] = "migrate"
			return nil
		})
		if err != nil {
			t.logf("ERROR: migration aborted: %v", err)
			return failf("migration aborted")
		}
		defer delete(g.config, "lock")
		t.logf("starting migration of %s %d to node '%s' (%s)", g.kind.label, g.id, target.name, target.address())
		if err := t.work(); err != nil {
			return err
		}
		return t.relocate(g, target, storages)
	}).upid
}
