package proxmox

import (
	"cmp"
	"maps"
	"strings"
)

const haResourcesPath = "/cluster/ha/resources"

// haReaction is how many task times the HA manager takes to notice a request.
const haReaction = 2

func init() {
	serve((&sectionConfig{
		path: haResourcesPath, idParam: "sid",
		missing: "no such resource '{}'", duplicate: "resource ID '{}' already defined", failure: "{} resource failed: ",
		idOf: haResourceID, check: checkHAResource, remove: purgeHAResource,
	}).routes())
	serve(routes{
		"POST /cluster/ha/resources/{sid}/migrate":  action(moveHAResource),
		"POST /cluster/ha/resources/{sid}/relocate": action(moveHAResource),
	})
	destroyGuards = append(destroyGuards, func(c *cluster, g *guest, purge bool) error {
		if c.haResource(g) != nil && !purge {
			return failf("unable to remove %s %d - used in HA resources and purge parameter not set.", g.kind.label, g.id)
		}
		return nil
	})
	destroyHooks = append(destroyHooks, func(c *cluster, g *guest, _ bool) { delete(c.sectionsAt(haResourcesPath), g.haID()) })
}

func (g *guest) haID() string { return g.kind.haType + ":" + g.vmid() }

// haResourceID completes a bare guest id with its type.
func haResourceID(r *request) string {
	if g := r.guests[r.params.number("sid")]; g != nil {
		return g.haID()
	}
	return r.params["sid"]
}

func (c *cluster) guestOfHAResource(id string) *guest {
	_, vmid, _ := strings.Cut(id, ":")
	if g := c.guests[atoi(vmid)]; g != nil && g.haID() == id {
		return g
	}
	return nil
}

func checkHAResource(r *request, id string, _, next values) error {
	g := r.guestOfHAResource(id)
	if g == nil {
		return failf("resource '%s' does not exist in cluster", id)
	}
	if next.has("group") && r.majorVersion() >= 9 {
		return failf("invalid parameter 'group': ha groups have been migrated to rules")
	}
	next["type"] = g.kind.haType
	if next["state"] == "enabled" {
		next["state"] = "started"
	}
	r.enforceHA(g)
	return nil
}

func (c *cluster) haResource(g *guest) values { return c.sectionsAt(haResourcesPath)[g.haID()] }

// haState is the state that is asked of the guest, or "" if HA does not manage it.
func (c *cluster) haState(g *guest) string {
	resource := c.haResource(g)
	if resource == nil || resource["state"] == "ignored" {
		return ""
	}
	return cmp.Or(resource["state"], "started")
}

// haStatus is the ha member of a guest's current status.
func (c *cluster) haStatus(g *guest) object {
	status := object{"managed": 0}
	if state := c.haState(g); state != "" {
		maps.Copy(status, object{"managed": 1, "state": state})
	}
	return status
}

// haGuest gives the request's guest if HA manages it, so that power requests go to HA.
func (r *request) haGuest(kind *guestKind) *guest {
	if g := r.guests[r.params.number("vmid")]; g != nil && g.kind == kind && r.haState(g) != "" {
		return g
	}
	return nil
}

// forkHARequest starts a task that only files the wish for "started" or "stopped".
func (r *request) forkHARequest(g *guest, state string) string {
	taskType := map[string]string{"started": "hastart", "stopped": "hastop"}[state]
	return r.fork(taskType, g.vmid(), func(t *task) error {
		resource := t.haResource(g)
		if resource == nil {
			return failf("no such resource '%s'", g.haID())
		}
		resource["state"] = state
		t.enforceHA(g)
		return nil
	})
}

// enforceHA has the HA manager bring the guest to its requested state, a little later.
func (c *cluster) enforceHA(g *guest) {
	c.later(haReaction*c.jobs.TaskTime(), func() {
		switch state := c.haState(g); {
		case state == "" || g.node.down:
		case state == "started" && !g.running:
			c.asRoot(g).forkStart(g.kind)
		case state != "started" && g.running:
			c.asRoot(g).forkOnGuest(g.kind.taskPrefix+"shutdown", g.kind, func(t *task, g *guest) error { return t.shutDownGuest(g, true) })
		}
	})
}

// forkHAMigration starts a task that only files the wish to migrate.
func (r *request) forkHAMigration(g *guest, target *node) string {
	return r.fork("hamigrate", g.vmid(), func(t *task) error {
		t.logf("Requesting HA migration for %s %d to node %s", g.kind.label, g.id, target.name)
		t.migrateByHA(g, target)
		return nil
	})
}

func (c *cluster) migrateByHA(g *guest, target *node) {
	c.later(haReaction*c.jobs.TaskTime(), func() {
		taskType := map[string]string{"vm": "qmigrate", "ct": "vzmigrate"}[g.kind.haType]
		c.asRoot(g).forkMigration(taskType, g, target, nil, c.checkNoLocalMedia)
	})
}

// checkNoLocalMedia refuses to migrate a guest with an ISO that only its node has.
func (c *cluster) checkNoLocalMedia(g *guest) error {
	for _, v := range c.localVolumes(g) {
		if v.content == "iso" {
			return failf("can't migrate local disk '%s': local cdrom image", v.id())
		}
	}
	return nil
}

func moveHAResource(r *request) error {
	id := haResourceID(r)
	g, target := r.guestOfHAResource(id), r.nodeNamed(r.params["node"])
	switch {
	case g == nil || r.haResource(g) == nil:
		return failf("no such resource '%s'", id)
	case target == nil:
		return failf("no such cluster node '%s'", r.params["node"])
	}
	r.migrateByHA(g, target)
	return nil
}
