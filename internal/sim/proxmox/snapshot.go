package proxmox

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
)

func init() { serve(snapshotRoutes(qemu)) }

// snapshotRoutes gives the snapshot endpoints of one kind of guest.
func snapshotRoutes(kind *guestKind) routes {
	path := "/nodes/{node}/" + kind.name + "/{vmid}/snapshot"
	inTask := func(taskType string, body func(t *task, g *guest) error) handler {
		return func(r *request) (any, error) {
			if name := strings.ToLower(r.params["snapname"]); taskType == "snapshot" && (name == "current" || name == "pending") {
				return nil, failf("unable to use snapshot name '%s' (reserved name)", name)
			}
			return r.forkOnGuest(kind.taskPrefix+taskType, kind, func(t *task, g *guest) error {
				if err := t.checkUnlocked(g); err != nil {
					return err
				}
				return body(t, g)
			}), nil
		}
	}
	return routes{
		"GET " + path:                           onGuest(kind, listSnapshots),
		"POST " + path:                          inTask("snapshot", takeSnapshot),
		"DELETE " + path + "/{snapname}":        inTask("delsnapshot", deleteSnapshot),
		"POST " + path + "/{snapname}/rollback": inTask("rollback", rollBack),
	}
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
		if config.has("parent") {
			row["parent"] = config["parent"]
		}
		rows = append(rows, row)
	}
	for _, name := range sortedKeys(g.snapshots) {
		s := g.snapshots[name]
		add(s, object{"name": name, "description": s["description"], "snaptime": s.number("snaptime"), "vmstate": bit(s.has("vmstate"))})
	}
	add(g.config, object{"name": "current", "description": "You are here!", "running": bit(g.running), "digest": g.digest()})
	return rows, nil
}

func takeSnapshot(t *task, g *guest) error {
	name := t.params["snapname"]
	switch {
	case g.config.flag("template"):
		return failf("you can't take a snapshot if it's a template")
	case g.snapshots[name] != nil:
		return failf("snapshot name '%s' already used", name)
	}
	snapshot := g.config.without("description")
	maps.DeleteFunc(snapshot, func(key, _ string) bool { return stem(key) == "unused" })
	for key, value := range snapshot {
		if v := t.volume(g.node, g.kind.volumeIn(key, value)); v != nil && v.file == nil && key != "tpmstate0" && !v.canSnapshot() {
			return failf("snapshot feature is not available")
		}
	}
	snapshot.merge(values{"description": t.params["description"], "snaptime": strconv.FormatInt(time.Now().Unix(), 10)})
	if t.params.flag("vmstate") && g.running {
		snapshot["vmstate"] = "memory"
	}
	g.snapshots[name], g.config["parent"] = snapshot, name
	t.recordPart(server.Created, "snapshot", g, name)
	return nil
}

func deleteSnapshot(t *task, g *guest) error {
	name := t.params["snapname"]
	snapshot, err := g.snapshotNamed(name)
	if err != nil {
		return err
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

// rollBack keeps the description, and keeps the disks that came later as unused ones.
func rollBack(t *task, g *guest) error {
	snapshot, err := g.snapshotNamed(t.params["snapname"])
	if err != nil {
		return err
	}
	t.powerOff(g, PowerStop)
	defer t.watchDevices(g)()
	before, description := g.volumeIDs(), g.config["description"]
	g.config = snapshot.without("snaptime", "vmstate")
	g.config.merge(values{"description": description, "parent": t.params["snapname"]})
	kept := g.volumeIDs()
	for _, id := range before {
		if v := t.volume(g.node, id); v != nil && v.owner == g.id && !slices.Contains(kept, id) {
			g.addUnused(id)
		}
	}
	if t.params.flag("start") || snapshot.has("vmstate") {
		return g.kind.start(t, g)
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
