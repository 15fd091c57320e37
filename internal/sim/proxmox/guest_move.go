package proxmox

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
)

// storageMap is the targetstorage parameter. It maps source storages to targets, and the key "" matches any source.
type storageMap map[string]string

// storageMapParam reads a storage map, and checks that the target node has every storage that it names.
// It returns nil for the identity mapping, which is also the default.
func (r *request) storageMapParam(name string, g *guest, target *node) (storageMap, error) {
	pairs := r.params.list(name)
	if len(pairs) == 0 || slices.Equal(pairs, []string{"1"}) {
		return nil, nil
	}
	const unparsable = "failed to parse storage map: "
	mapped := storageMap{}
	for _, pair := range pairs {
		from, to, both := strings.Cut(pair, ":")
		if !both {
			from, to = "", pair
		}
		switch {
		case pair == "1":
			return nil, badParam(name, unparsable+"identity mapping cannot be combined with other mappings")
		case mapped[from] != "" && both:
			return nil, badParam(name, unparsable+"duplicate mapping for source '%s'", from)
		case mapped[from] != "":
			return nil, badParam(name, unparsable+"default target ID can only be provided once")
		}
		mapped[from] = to
	}
	if err := r.require(g.aclPath(), "VM.Config.Disk"); err != nil {
		return nil, err
	}
	for _, from := range sortedKeys(mapped) {
		s, err := r.enabledStorage(target, mapped[from])
		if err := firstError(err, r.require("/storage/"+mapped[from], "Datastore.AllocateSpace")); err != nil {
			return nil, err
		}
		if !s.allowsContent(g.kind.content) {
			what := "vm images"
			if g.kind == lxc {
				what = "CT rootdirs"
			}
			return nil, failf("storage '%s' does not support %s", s.id, what)
		}
	}
	return mapped, nil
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

// allVolumeIDs lists the volumes of the guest's configuration, its pending changes and its snapshots.
func (g *guest) allVolumeIDs() []string {
	var ids []string
	for _, config := range g.configs() {
		for key, value := range config {
			if id := g.kind.volumeIn(key, value); id != "" {
				ids = append(ids, id)
			}
		}
	}
	return sortedSet(ids)
}

// localVolumes lists the guest's volumes that only its own node can reach.
func (c *cluster) localVolumes(g *guest) []*volume {
	var local []*volume
	for _, id := range g.allVolumeIDs() {
		if v := c.volume(g.node, id); v != nil && !v.storage.shared() {
			local = append(local, v)
		}
	}
	return local
}

// checkTargetStorages requires a storage on the target node for each volume. A shared volume ignores the map.
func (c *cluster) checkTargetStorages(g *guest, ids []string, target *node, storages storageMap) error {
	for _, id := range ids {
		ref, err := c.parseVolumeID(g.node, id)
		if err != nil {
			return err
		}
		storageID := ref.storage.id
		content := ref.content
		if !ref.storage.shared() {
			storageID = storages.target(storageID)
		}
		if ref.owner != 0 {
			content = g.kind.content
		}
		s, err := c.enabledStorage(target, storageID)
		if err := firstError(ref.storage.checkEnabled(), err); err != nil {
			return err
		}
		if !s.allowsContent(content) {
			return failf("%s: content type '%s' is not available on storage '%s'", id, content, storageID)
		}
	}
	return nil
}

// checkOfflineCopy fails unless the two storages have a stream format in common. ZFS supports only its own format.
func checkOfflineCopy(v *volume, to *storage) error {
	var err error
	switch from := v.storage; {
	case !to.supportsFormat(v.format):
		err = failf("unsupported format '%s' for storage type %s", v.format, to.settings["type"])
	case from.is("zfspool") != to.is("zfspool"):
		err = failf("cannot migrate from storage type '%s' to '%s'", from.settings["type"], to.settings["type"])
	}
	return prefixError("storage migration for '"+v.id()+"' to storage '"+to.id+"' failed - ", err)
}

// relocate moves a guest and its local disks to a node. A disk keeps its name unless the name is taken on the
// target. If any disk cannot move, nothing moves.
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
	c.redirectReplication(g, target)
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

// migration is a validated request to move a guest to another node.
type migration struct {
	target   *node
	storages storageMap
	// prepare runs with the guest's lock held, and returns an error if the guest cannot move.
	prepare func(t *task, g *guest) error
	// finish runs at the end, whether or not the guest has moved.
	finish func(t *task, g *guest)
}

// forkMigration starts the task that migrates a guest. As in the engine, only its log says why it failed.
func (r *request) forkMigration(taskType string, g *guest, m migration) string {
	return r.spawnTask(taskType, g.vmid(), func(t *task) error {
		defer m.finish(t, g)
		err := t.withGuestLock(g.kind, g.id, lockTimeout, func() error { return t.beginMigration(g, m) })
		if err == nil {
			defer delete(g.config, "lock")
			if err := t.simulateWork(); err != nil {
				return err
			}
			err = t.copyAndRelocate(g, m)
		}
		if err != nil {
			t.logf("ERROR: migration aborted (duration 00:00:01): %v", err)
			return failf("migration aborted")
		}
		return nil
	}).upid
}

func (t *task) beginMigration(g *guest, m migration) error {
	if _, err := t.localGuest(g.kind); err != nil {
		return err
	}
	if err := t.checkUnlocked(g); err != nil {
		return err
	}
	if err := t.checkTargetStorages(g, g.allVolumeIDs(), m.target, m.storages); err != nil {
		return err
	}
	if m.target.down {
		return failf("Can't connect to destination address using public key")
	}
	t.logf("%s starting migration of %s %d to node '%s' (%s)",
		time.Now().Format(time.DateTime), g.kind.label, g.id, m.target.name, m.target.address())
	if err := m.prepare(t, g); err != nil {
		return err
	}
	g.config["lock"] = "migrate"
	return nil
}

func (t *task) copyAndRelocate(g *guest, m migration) error {
	var mirrored []string
	for _, v := range t.localVolumes(g) {
		to, err := t.activeStorage(m.target, m.storages.target(v.storage.id))
		if err := firstError(v.storage.checkActive(), err); err != nil {
			return err
		}
		if key := g.mirroredDrive(v); key != "" {
			mirrored = append(mirrored, key)
		} else if err := checkOfflineCopy(v, to); err != nil {
			return err
		}
	}
	local := t.localVolumes(g)
	oldIDs := map[*volume]string{}
	for _, v := range local {
		oldIDs[v] = v.id()
	}
	if err := t.relocate(g, m.target, m.storages); err != nil {
		return err
	}
	for _, v := range local {
		t.logf("%s volume '%s' is '%s' on the target", time.Now().Format(time.DateTime), oldIDs[v], v.id())
	}
	for _, key := range mirrored {
		d := parseDrive(key, g.config[key])
		d.values["format"] = t.volume(g.node, d.file()).format
		g.config[key] = d.String()
	}
	return nil
}

// mirroredDrive returns the key of the drive through which a running VM copies a volume, or "".
func (g *guest) mirroredDrive(v *volume) string {
	for _, d := range drivesOf(g.config) {
		if g.running && d.file() == v.id() && !d.isCDROM() && d.key != "tpmstate0" {
			return d.key
		}
	}
	return ""
}
