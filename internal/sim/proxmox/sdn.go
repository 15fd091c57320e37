package proxmox

import (
	"maps"
	"slices"

	"github.com/google/uuid"
)

// localZone is the zone of a node's own bridges in permissions and listings.
const localZone = "localnetwork"

// sdn holds the applied configuration of the software-defined network. The staged configuration is in the
// section files that stagedPaths lists.
type sdn struct {
	running   map[string]sections
	lockToken string
}

func (s *sdn) setUp(*cluster) { s.running = map[string]sections{} }

// stagedPaths lists the section files whose changes wait for PUT /cluster/sdn.
var stagedPaths []string

func init() {
	register(routes{
		"PUT /cluster/sdn":           applySDN,
		"POST /cluster/sdn/lock":     lockSDN,
		"DELETE /cluster/sdn/lock":   withErrorPrefix("could not release lock: ", unlockSDN),
		"POST /cluster/sdn/rollback": withErrorPrefix("could not rollback SDN configuration: ", rollBackSDN),
	})
}

func (c *cluster) runningSDN(path string) sections { return stateOf[sdn](c).running[path] }

// staged makes a section file part of SDN: it obeys the lock, waits to be applied, and
// has the running and pending views.
func staged(s *sectionConfig) *sectionConfig {
	stagedPaths = append(stagedPaths, s.path)
	view := s.view
	s.guard = checkSDNLock
	s.source = func(r *request) sections {
		switch {
		case r.params.flag("pending"):
			return withNewObjects(r.runningSDN(s.path), r.sectionsAt(s.path))
		case r.params.flag("running"):
			return r.runningSDN(s.path)
		}
		return r.sectionsAt(s.path)
	}
	s.view = func(r *request, id string, settings values, row object) {
		if r.params.flag("pending") || r.params.flag("running") {
			row["digest"] = nil
		}
		state, changes := pendingChange(r.runningSDN(s.path)[id], r.sectionsAt(s.path)[id])
		if state != "" && r.params.flag("pending") {
			pending := changes.without(s.secrets...).typed(r.api.Operation("POST " + s.path).Params)
			row["state"], row["pending"] = state, markDeleted(pending, changes)
		}
		if view != nil {
			view(r, id, settings, row)
		}
	}
	return s
}

// markDeleted sets each key that the changes remove to "deleted".
func markDeleted(pending object, changes values) object {
	for key := range pending {
		if changes[key] == "" {
			pending[key] = "deleted"
		}
	}
	return pending
}

// withNewObjects returns the running objects and the new staged ones. A new object has only its type and vnet.
func withNewObjects(running, staged sections) sections {
	shown := running.clone()
	for id, settings := range staged {
		if shown[id] == nil {
			shown[id] = values{}
			shown[id].merge(values{"type": settings["type"], "vnet": settings["vnet"]})
		}
	}
	return shown
}

// pendingChange returns an object's pending state and its changed keys. A removed key has an empty value.
func pendingChange(running, staged values) (state string, changes values) {
	switch {
	case maps.Equal(running, staged):
		return "", nil
	case staged == nil:
		return "deleted", values{}
	case running == nil:
		return "new", staged.without("type", "vnet")
	}
	changes = values{}
	for _, key := range append(running.keys(), staged.keys()...) {
		if running[key] != staged[key] {
			changes[key] = staged[key]
		}
	}
	return "changed", changes
}

func checkSDNLock(r *request) error {
	if held := stateOf[sdn](r.cluster).lockToken; held != "" && held != r.params["lock-token"] {
		return failf("invalid lock token provided!")
	}
	return nil
}

func (c *cluster) sdnHasPendingChanges() bool {
	return slices.ContainsFunc(stagedPaths, func(path string) bool {
		return !maps.EqualFunc(c.runningSDN(path), c.sectionsAt(path), maps.Equal)
	})
}

func lockSDN(r *request) (any, error) {
	err := checkSDNLock(r)
	if err == nil && !r.params.flag("allow-pending") && r.sdnHasPendingChanges() {
		err = failf("configuration has pending changes")
	}
	if err != nil {
		return nil, prefixError("could not acquire lock for SDN config: ", err)
	}
	state := stateOf[sdn](r.cluster)
	state.lockToken = uuid.NewString()
	return state.lockToken, nil
}

func unlockSDN(r *request) error {
	if err := checkSDNLock(r); err != nil && !r.params.flag("force") {
		return err
	}
	stateOf[sdn](r.cluster).lockToken = ""
	return nil
}

// releaseSDNLock releases the lock only if release-lock is passed. The engine ignores the documented default.
func (r *request) releaseSDNLock() {
	if r.params.flag("release-lock") {
		stateOf[sdn](r.cluster).lockToken = ""
	}
}

func rollBackSDN(r *request) error {
	if err := checkSDNLock(r); err != nil {
		return err
	}
	for _, path := range stagedPaths {
		r.configs[path] = r.runningSDN(path).clone()
	}
	r.releaseSDNLock()
	return nil
}

// applySDN commits all staged changes at once. The nodes get their bridges later, from a network reload that
// also applies their own staged interfaces.
func applySDN(r *request) (any, error) {
	if err := checkSDNLock(r); err != nil {
		return nil, prefixError("could not commit SDN config: ", err)
	}
	for _, path := range stagedPaths {
		stateOf[sdn](r.cluster).running[path] = r.sectionsAt(path).clone()
	}
	r.releaseSDNLock()
	return r.spawnTask("reloadnetworkall", "", func(t *task) error {
		var reloads []string
		for _, n := range t.nodes {
			t.logf("%s: reloading network config", n.name)
			if n.down {
				t.logf("%s: No route to host", n.name)
				continue
			}
			reloads = append(reloads, (&request{cluster: t.cluster, caller: RootUser, node: n}).forkNetworkReload())
		}
		for _, upid := range reloads {
			if err := t.await(upid); err != nil {
				t.logf("%v", err)
			}
		}
		return t.failure
	}).upid, nil
}

// zonesOn lists the applied zones that reach the node.
func (c *cluster) zonesOn(n *node) []string {
	zones := c.runningSDN(zonesPath)
	return slices.DeleteFunc(sortedKeys(zones), func(id string) bool {
		return zones[id].has("nodes") && !slices.Contains(zones[id].list("nodes"), n.name)
	})
}

// vnetsOn lists the applied vnets that become bridges on the node at a reload.
func (c *cluster) vnetsOn(n *node) []string {
	vnets, zones := c.runningSDN(vnetsPath), c.zonesOn(n)
	return slices.DeleteFunc(sortedKeys(vnets), func(id string) bool { return !slices.Contains(zones, vnets[id]["zone"]) })
}

// vnetInterfaces returns the vnets as a node's network listing shows them.
func (r *request) vnetInterfaces() (rows []object) {
	for _, id := range r.vnetsOn(r.node) {
		vnet := r.runningSDN(vnetsPath)[id]
		if !r.hasPrivilege("/sdn/zones/"+vnet["zone"]+"/"+id, "SDN.Audit", "SDN.Use") {
			continue
		}
		row := object{
			"iface": id, "type": "vnet", "active": "1", "vlanaware": vnet.number("vlanaware"),
			"ipam": boolToInt(r.runningSDN(zonesPath)[vnet["zone"]].has("ipam")),
		}
		if vnet.has("alias") {
			row["comments"] = vnet["alias"]
		}
		rows = append(rows, row)
	}
	return rows
}
