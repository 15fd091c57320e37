package proxmox

import (
	"cmp"
	"maps"
	"strings"
)

const haResourcesPath = "/cluster/ha/resources"

func init() {
	register((&sectionConfig{
		path: haResourcesPath, idParam: "sid",
		missing: "no such resource '{}'", duplicate: "resource ID '{}' already defined", failure: "{} resource failed: ",
		idOf: haResourceID, check: checkHAResource, remove: purgeHAResource,
	}).routes())
	register(routes{
		"GET /cluster/ha/status/current":            listHAStatus,
		"POST /cluster/ha/resources/{sid}/migrate":  noData(moveHAResource),
		"POST /cluster/ha/resources/{sid}/relocate": noData(moveHAResource),
	})
	destroyGuards = append(destroyGuards, func(c *cluster, g *guest, purge bool) error {
		if c.haResource(g) != nil && !purge {
			return failf("unable to remove %s %d - used in HA resources and purge parameter not set.", g.kind.label, g.id)
		}
		return nil
	})
	destroyHooks = append(destroyHooks, func(c *cluster, g *guest, _ bool) {
		delete(c.sectionsAt(haResourcesPath), g.haID())
	})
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

func checkHAResource(r *request, id string, old, next values) error {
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
	if old == nil || r.params["state"] == "disabled" && g.ha.state == haError {
		g.ha.state = ""
	}
	if err := g.checkHAError(); err != nil {
		return err
	}
	g.ha.stopTimeout = defaultShutdownSeconds
	r.enforceHA(g)
	return nil
}

func (c *cluster) haResource(g *guest) values { return c.sectionsAt(haResourcesPath)[g.haID()] }

// haState returns the guest's requested HA state, or "" if HA does not manage it.
func (c *cluster) haState(g *guest) string {
	resource := c.haResource(g)
	if resource == nil || resource["state"] == "ignored" {
		return ""
	}
	return cmp.Or(resource["state"], "started")
}

// haStatus returns the ha field of a guest's current status.
func (c *cluster) haStatus(g *guest) object {
	status := object{"managed": 0}
	if state := c.haServiceState(g); state != "" {
		maps.Copy(status, object{"managed": 1, "state": state})
	}
	return status
}

// haGuest returns the request's guest if its power requests go to the HA manager, and nil otherwise.
func (r *request) haGuest(kind *guestKind) *guest {
	if g := r.guests[r.params.number("vmid")]; g != nil && g.kind == kind && r.goesToHA(g) {
		return g
	}
	return nil
}

func moveHAResource(r *request) error {
	id := haResourceID(r)
	g := r.guestOfHAResource(id)
	target := r.nodeNamed(r.params["node"])
	switch {
	case g == nil || r.haResource(g) == nil:
		return failf("no such resource '%s'", id)
	case target == nil:
		return failf("no such cluster node '%s'", r.params["node"])
	}
	if err := g.checkHAError(); err != nil {
		return err
	}
	r.migrateByHA(g, target, strings.HasSuffix(r.operation.Name, "/migrate"))
	return nil
}

func listHAStatus(r *request) (any, error) {
	rows := []object{{"id": "quorum", "type": "quorum", "node": r.node.name, "quorate": 1, "status": "OK"}}
	for _, g := range r.guestsInOrder() {
		resource := r.haResource(g)
		if resource == nil {
			continue
		}
		state := cmp.Or(r.haServiceState(g), "ignored")
		rows = append(rows, object{
			"id": "service:" + g.haID(), "type": "service", "sid": g.haID(), "node": g.node.name,
			"state": state, "crm_state": state, "request_state": cmp.Or(resource["state"], "started"),
			"status":      g.haID() + " (" + g.node.name + ", " + state + ")",
			"max_restart": resource.numberOr("max_restart", 1), "max_relocate": resource.numberOr("max_relocate", 1),
		})
	}
	return rows, nil
}
