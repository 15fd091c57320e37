package proxmox

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
)

// guestKind holds what differs between VMs and containers in the code that they share.
type guestKind struct {
	// name is the guest's type in paths and listings. label is its name in messages.
	name, label string
	// configDir is the directory of the configuration files. lockFile is a format string that takes the guest's id.
	configDir, lockFile string
	// haType is the prefix of the guest's HA id. taskPrefix is the prefix of its task types.
	haType, taskPrefix string
	// content is the content type that a storage must allow for the guest's volumes.
	content string

	// volumeIn returns the volume id that a configuration entry refers to, or "".
	volumeIn func(key, value string) string
	// status returns the guest's row in its node's listing.
	status func(g *guest) object
	// start boots a stopped guest. applyPending applies the changes that were waiting for it to stop.
	start        func(t *task, g *guest) error
	applyPending func(r *request, g *guest)
}

// guest is a VM or a container.
type guest struct {
	id   int
	kind *guestKind
	node *node

	config values
	// pending holds the values that take effect at the next boot. deleting holds the keys that are removed
	// then; the value is true if the key's volume is destroyed too.
	pending   values
	deleting  map[string]bool
	snapshots sections

	running, paused bool
	boots           int
	bootedAt        time.Time
	// bootConfig is the configuration at the last boot. cloudInitConfig is the configuration from which the
	// cloud-init image was last built.
	bootConfig, cloudInitConfig values
	// shutdown is the last task that asked the guest to shut down.
	shutdown *task
	// blockedCleanups counts the clean-ups that found the VM started again.
	blockedCleanups int
	ha              haService

	// reported is the status daemon's last report on the guest. It is nil before the first report.
	reported   object
	reportedAt time.Time
}

// Endpoints that keep state for each guest add to these lists from their init functions.
var (
	// destroyGuards can refuse to destroy a guest. purge is the request's parameter.
	destroyGuards []func(c *cluster, g *guest, purge bool) error
	// destroyHooks remove the state of a guest that has been destroyed.
	destroyHooks []func(c *cluster, g *guest, purge bool)
	// cloneHooks copy a guest's state to its new clone.
	cloneHooks []func(c *cluster, source, clone *guest)
)

// addGuest adds a guest. The caller must have checked that the id is free.
func (c *cluster) addGuest(kind *guestKind, id int, on *node, config values) *guest {
	g := &guest{
		id: id, kind: kind, node: on, config: config,
		pending: values{}, deleting: map[string]bool{}, snapshots: sections{}, reportedAt: time.Now(),
	}
	c.guests[id] = g
	c.recordGuest(server.Created, g)
	return g
}

// removeGuest frees a guest's id.
func (c *cluster) removeGuest(g *guest) {
	c.dropSnapshots(g)
	delete(c.guests, g.id)
	c.recordGuest(server.Deleted, g)
}

// reserveGuest reserves the request's vmid with a locked, empty guest, which a task then completes.
func (r *request) reserveGuest(kind *guestKind) (g *guest, err error) {
	id := r.params.number("vmid")
	err = r.withGuestLock(kind, id, reserveLockTimeout, func() error {
		if other := r.guests[id]; other != nil {
			return failf("%s %d already exists on node '%s'", other.kind.label, id, other.node.name)
		}
		g = r.addGuest(kind, id, r.node, values{"lock": "create"})
		return nil
	})
	return g, err
}

// localGuest finds the guest that the path names. One on another node is not found.
func (r *request) localGuest(kind *guestKind) (*guest, error) {
	return r.guestOnNode(kind, r.params.number("vmid"))
}

func (r *request) guestOnNode(kind *guestKind, id int) (*guest, error) {
	g := r.guests[id]
	if g == nil || g.kind != kind || g.node != r.node {
		return nil, failf("Configuration file 'nodes/%s/%s/%d.conf' does not exist", r.node.name, kind.configDir, id)
	}
	r.refreshReport(g)
	return g, nil
}

// onGuest adapts a handler that needs the guest which the path names.
func onGuest(kind *guestKind, handle func(r *request, g *guest) (any, error)) handler {
	return func(r *request) (any, error) {
		g, err := r.localGuest(kind)
		if err != nil {
			return nil, err
		}
		return handle(r, g)
	}
}

func (c *cluster) guestsInOrder() []*guest {
	return slices.SortedFunc(maps.Values(c.guests), func(a, b *guest) int { return a.id - b.id })
}

func (g *guest) vmid() string { return strconv.Itoa(g.id) }

func (g *guest) aclPath() string { return "/vms/" + g.vmid() }

func (g *guest) digest() string { return digestOf(g.config, g.pending, g.deleting, g.snapshots) }

// nextBoot is the configuration with its pending changes applied.
func (g *guest) nextBoot() values {
	config := g.config.without(sortedKeys(g.deleting)...)
	maps.Copy(config, g.pending)
	return config
}

// stage makes a value pending, in place of any earlier change to that key.
func (g *guest) stage(key, value string) {
	g.pending[key] = value
	delete(g.deleting, key)
}

// commit makes the pending change to a key current.
func (g *guest) commit(key string) {
	g.config[key] = g.pending[key]
	if g.pending[key] == "" {
		delete(g.config, key)
	}
	delete(g.pending, key)
	delete(g.deleting, key)
}

// dropNoOpPending drops the pending changes that would change nothing.
func (g *guest) dropNoOpPending() {
	maps.DeleteFunc(g.pending, func(key, value string) bool { return g.config[key] == value })
	maps.DeleteFunc(g.deleting, func(key string, _ bool) bool { return !g.config.has(key) })
}

func (g *guest) pendingKeys() []string { return append(sortedKeys(g.deleting), g.pending.keys()...) }

// pendingRows returns the response to GET pending. render formats a configuration as GET config does.
func (g *guest) pendingRows(render func(values) object) []object {
	current, pending := render(g.config), render(g.pending)
	rows := []object{{"key": "digest", "value": g.digest()}}
	for _, key := range g.config.keys() {
		row := object{"key": key, "value": current[key]}
		if g.pending.has(key) {
			row["pending"] = pending[key]
		}
		if forced, deleting := g.deleting[key]; deleting {
			row["delete"] = 1 + boolToInt(forced)
		}
		rows = append(rows, row)
	}
	for _, key := range g.pending.without(g.config.keys()...).keys() {
		rows = append(rows, object{"key": key, "pending": pending[key]})
	}
	return rows
}

// checkUnlocked fails if the configuration has a lock, unless the request has skiplock, which only root may pass.
func (r *request) checkUnlocked(g *guest) error {
	if lock := g.config["lock"]; lock != "" && !r.params.flag("skiplock") {
		return failf("%s is locked (%s)", g.kind.label, lock)
	}
	return nil
}

func (g *guest) checkProtection(attempt string) error {
	if g.config.flag("protection") {
		return failf("%s - protection mode enabled", attempt)
	}
	return nil
}

// volumeIDs lists the volumes that the configuration and its pending changes refer to.
func (g *guest) volumeIDs() []string {
	var ids []string
	for _, config := range []values{g.config, g.pending} {
		for _, key := range config.keys() {
			if id := g.kind.volumeIn(key, config[key]); id != "" && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// addUnused keeps a detached volume in the first free unusedN entry, and returns its key.
func (g *guest) addUnused(volumeID string) string {
	free := ""
	for i := 255; i >= 0; i-- {
		key := "unused" + strconv.Itoa(i)
		if g.config[key] == volumeID {
			return key
		}
		if !g.config.has(key) {
			free = key
		}
	}
	g.config[free] = volumeID
	return free
}

// dropAttachedUnused removes the unusedN entries of volumes that are attached again.
func (g *guest) dropAttachedUnused() {
	attached := map[string]bool{}
	for _, config := range []values{g.config, g.pending} {
		for key, value := range config {
			if baseKey(key) != "unused" {
				attached[g.kind.volumeIn(key, value)] = true
			}
		}
	}
	maps.DeleteFunc(g.config, func(key, value string) bool { return baseKey(key) == "unused" && attached[value] })
}

// baseKey returns a key without its index, such as "net" for net3.
func baseKey(key string) string { return strings.TrimRight(key, "0123456789") }

// normalizeTags lower-cases, sorts and joins tags, and drops repeats.
func normalizeTags(text string) string {
	tags := values{"tags": strings.ToLower(text)}.list("tags")
	slices.Sort(tags)
	return strings.Join(slices.Compact(tags), ";")
}
