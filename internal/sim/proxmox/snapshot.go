package proxmox

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
)

func init() { register(snapshotRoutes(qemu)) }

// snapshotRoutes returns the snapshot endpoints of one kind of guest.
func snapshotRoutes(kind *guestKind) routes {
	guestPath := "/nodes/{node}/" + kind.name + "/{vmid}"
	path := guestPath + "/snapshot"
	return routes{
		"GET " + guestPath + "/feature":      onGuest(kind, readFeature),
		"GET " + path:                        onGuest(kind, listSnapshots),
		"GET " + path + "/{snapname}/config": onGuest(kind, readSnapshot),
		"PUT " + path + "/{snapname}/config": onGuest(kind, describeSnapshot),
		"POST " + path: func(r *request) (any, error) {
			if name := strings.ToLower(r.params["snapname"]); name == "current" || name == "pending" {
				return nil, failf("unable to use snapshot name '%s' (reserved name)", name)
			}
			return r.forkGuestTask(kind.taskPrefix+"snapshot", kind, takeSnapshot), nil
		},
		"DELETE " + path + "/{snapname}": func(r *request) (any, error) {
			return r.forkGuestTask(kind.taskPrefix+"delsnapshot", kind, deleteSnapshot), nil
		},
		"POST " + path + "/{snapname}/rollback": func(r *request) (any, error) { return requestRollback(r, kind) },
	}
}

// volumeSnapshot is the state of a volume when a snapshot was taken.
type volumeSnapshot struct {
	name, data string
	size       int64
}

// snapshotIndex returns the index of the volume's oldest snapshot with that name, or -1. Another guest may have
// left that snapshot behind.
func (v *volume) snapshotIndex(name string) int {
	return slices.IndexFunc(v.snapshots, func(s volumeSnapshot) bool { return s.name == name })
}

// snapshotVolumes lists the volumes of a configuration that a snapshot includes, whoever owns them.
func (g *guest) snapshotVolumes(config values) []string {
	return attachedVolumes(g.kind, config.without(cdKeys(config)...))
}

func cdKeys(config values) []string {
	return slices.DeleteFunc(config.keys(), func(key string) bool {
		return !isDriveKey(key) || !parseDrive(key, config[key]).isCDROM()
	})
}

// allVolumes reports whether every volume that a snapshot would include exists and passes the test.
func (c *cluster) allVolumes(g *guest, config values, test func(v *volume) bool) bool {
	return !slices.ContainsFunc(g.snapshotVolumes(config), func(id string) bool {
		v := c.volume(g.node, id)
		return v == nil || !test(v)
	})
}

func readFeature(r *request, g *guest) (response any, err error) {
	config := g.config
	if r.params.has("snapname") {
		if config, err = g.snapshotNamed(r.params["snapname"]); err != nil {
			return nil, err
		}
	}
	tests := map[string]func(v *volume) bool{
		"snapshot": (*volume).canSnapshot, "clone": (*volume).isBase, "copy": func(*volume) bool { return true },
	}
	test := tests[r.params["feature"]]
	row := object{"hasFeature": boolToInt(r.allVolumes(g, config, test))}
	nodes := []string{}
	for _, n := range r.nodes {
		if n == g.node || len(r.localVolumes(g)) == 0 {
			nodes = append(nodes, n.name)
		}
	}
	if g.kind == qemu {
		row["nodes"] = nodes
	}
	return row, nil
}

func readSnapshot(r *request, g *guest) (any, error) {
	snapshot, err := g.snapshotNamed(r.params["snapname"])
	if g.kind == qemu {
		return r.renderVM(snapshot), err
	}
	return snapshot.without(rawKey).typed(r.ctOptions()), err
}

func describeSnapshot(r *request, g *guest) (any, error) {
	if !r.params.has("description") {
		return nil, nil
	}
	return nil, r.withGuestLock(g.kind, g.id, lockTimeout, func() error {
		snapshot, err := g.snapshotNamed(r.params["snapname"])
		if err := firstError(r.checkUnlocked(g), err); err != nil {
			return err
		}
		snapshot.merge(values{"description": r.params["description"]})
		return nil
	})
}

func (g *guest) snapshotNamed(name string) (values, error) {
	if g.snapshots[name] == nil {
		return nil, failf("snapshot '%s' does not exist", name)
	}
	return g.snapshots[name], nil
}

func listSnapshots(_ *request, g *guest) (any, error) {
	rows := []object{}
	add := func(config values, row object) {
		for _, key := range []string{"parent", "snapstate"} {
			if config.has(key) {
				row[key] = config[key]
			}
		}
		rows = append(rows, row)
	}
	for _, name := range sortedKeys(g.snapshots) {
		s := g.snapshots[name]
		add(s, object{
			"name": name, "description": s["description"],
			"snaptime": s.number("snaptime"), "vmstate": boolToInt(s.has("vmstate")),
		})
	}
	add(g.config, object{
		"name": "current", "description": "You are here!", "running": boolToInt(g.running), "digest": g.digest(),
	})
	return rows, nil
}

func takeSnapshot(t *task, g *guest) error {
	name := t.params["snapname"]
	switch err := t.checkUnlocked(g); {
	case g.config.flag("template"):
		return failf("you can't take a snapshot if it's a template")
	case err != nil:
		return err
	case g.snapshots[name] != nil:
		return failf("snapshot name '%s' already used", name)
	case !t.allVolumes(g, g.config, (*volume).canSnapshot):
		return failf("snapshot feature is not available")
	}
	snapshot := g.config.without("description")
	maps.DeleteFunc(snapshot, func(key, _ string) bool { return baseKey(key) == "unused" })
	for _, id := range g.snapshotVolumes(snapshot) {
		v := t.volume(g.node, id)
		v.snapshots = append(v.snapshots, volumeSnapshot{name: name, data: v.data, size: v.size})
	}
	snapshot.merge(values{"description": t.params["description"], "snaptime": strconv.FormatInt(time.Now().Unix(), 10)})
	if t.params.flag("vmstate") && g.running {
		snapshot["vmstate"] = "memory"
	}
	g.snapshots[name] = snapshot
	g.config["parent"] = name
	t.recordPart(server.Created, "snapshot", g, name)
	return nil
}

func (v *volume) dropSnapshot(name string) {
	if i := v.snapshotIndex(name); i >= 0 {
		v.snapshots = slices.Delete(v.snapshots, i, i+1)
	}
}

// snapshotCommandFailed is the error for a snapshot's volume that is gone.
func (t *task) snapshotCommandFailed(g *guest, option, volumeID string) error {
	ref, err := t.parseVolumeID(g.node, volumeID)
	if err != nil {
		return err
	}
	if ref.storage.root() == "" {
		return ref.notFoundError()
	}
	const command = "/usr/bin/qemu-img snapshot"
	return failf("command '%s %s %s %s' failed: exit code 1", command, option, t.params["snapname"], ref.path())
}

// deleteSnapshot leaves the guest locked if a volume is missing, unless it is forced.
func deleteSnapshot(t *task, g *guest) error {
	name := t.params["snapname"]
	snapshot, err := g.snapshotNamed(name)
	if err := firstError(err, t.checkUnlocked(g)); err != nil {
		return err
	}
	for _, id := range g.snapshotVolumes(snapshot) {
		v := t.volume(g.node, id)
		if v == nil && !t.params.flag("force") {
			snapshot["snapstate"] = "delete"
			g.config["lock"] = "snapshot-delete"
			return t.snapshotCommandFailed(g, "-d", id)
		}
		if v != nil {
			v.dropSnapshot(name)
		}
	}
	delete(g.snapshots, name)
	t.recordPart(server.Deleted, "snapshot", g, name)
	for _, config := range g.configs() {
		if config["parent"] == name {
			config.merge(values{"parent": snapshot["parent"]})
		}
	}
	return nil
}

// configs lists the current and pending configuration and that of each snapshot.
func (g *guest) configs() []values {
	return append(slices.Collect(maps.Values(g.snapshots)), g.config, g.pending)
}

// dropSnapshots forgets all of a guest's snapshots.
func (c *cluster) dropSnapshots(g *guest) {
	for _, name := range sortedKeys(g.snapshots) {
		c.recordPart(server.Deleted, "snapshot", g, name)
	}
	clear(g.snapshots)
}
