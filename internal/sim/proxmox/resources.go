package proxmox

import (
	"maps"
	"strings"
	"time"
)

// The status daemon reports every 10 s on a real node. In the simulator, that interval shrinks with the task time.
const (
	maxReportInterval  = 10 * time.Second
	taskTimesPerReport = 50
)

func init() {
	register(routes{"GET /cluster/resources": listResources})
}

// refreshReport updates the status daemon's report on a guest if the last one is older than the daemon's interval.
func (c *cluster) refreshReport(g *guest) {
	if time.Since(g.reportedAt) >= min(maxReportInterval, taskTimesPerReport*c.jobs.TaskTime()) {
		g.report()
	}
}

func (g *guest) report() {
	status := g.kind.status(g)
	g.reported = object{"diskread": 0, "diskwrite": 0, "template": 0, "maxcpu": status["cpus"]}
	g.reportedAt = time.Now()
	keys := strings.Fields("name status uptime template cpu mem memhost maxmem disk maxdisk netin netout")
	for _, key := range keys {
		if value, ok := status[key]; ok {
			g.reported[key] = value
		}
	}
}

// guestResource returns the part of a guest's row that comes from the status daemon. A new guest has the status
// "unknown" in at most one listing, so that a polling client does not have to wait.
func (c *cluster) guestResource(g *guest) object {
	row := object{
		"id": g.kind.name + "/" + g.vmid(), "type": g.kind.name, "vmid": g.id,
		"node": g.node.name, "status": "unknown",
	}
	if g.node.listedAsDown() {
		return row
	}
	c.refreshReport(g)
	maps.Copy(row, g.reported)
	if g.reported == nil {
		g.report()
	}
	return row
}

func listResources(r *request) (any, error) {
	rows := []object{}
	for _, family := range []struct {
		kind string
		list func() []object
	}{
		{"pool", r.poolResources},
		{"vm", r.guestResources},
		{"node", r.nodeResources},
		{"storage", r.storageResources},
		{"sdn", r.zoneResources},
	} {
		if !r.params.has("type") || r.params["type"] == family.kind {
			rows = append(rows, family.list()...)
		}
	}
	return rows, nil
}

func (r *request) poolResources() (rows []object) {
	for _, id := range sortedKeys(r.access.pools) {
		if r.hasPrivilege("/pool/"+id, "Pool.Audit") {
			rows = append(rows, object{"id": "/pool/" + id, "type": "pool", "pool": id})
		}
	}
	return rows
}

func (r *request) guestResources() (rows []object) {
	for _, g := range r.guestsInOrder() {
		if !r.hasPrivilege(g.aclPath(), "VM.Audit") {
			continue
		}
		row := r.guestResource(g)
		for _, key := range []string{"tags", "lock"} {
			if g.config.has(key) {
				row[key] = g.config[key]
			}
		}
		if pool := r.access.poolOfGuest[g.id]; pool != "" && r.hasPrivilege("/pool/"+pool, "Pool.Audit") {
			row["pool"] = pool
		}
		if state := r.haServiceState(g); state != "" {
			row["hastate"] = state
		}
		rows = append(rows, row)
	}
	return rows
}

func (r *request) nodeResources() (rows []object) {
	for _, n := range r.nodes {
		row := r.nodeRow(n)
		row["cgroup-mode"] = 2
		rows = append(rows, row)
	}
	return rows
}

func (r *request) storageResources() (rows []object) {
	for _, n := range r.nodes {
		for _, s := range r.storagesOn(n) {
			if r.hasPrivilege(s.aclPath(), "Datastore.Audit") {
				rows = append(rows, s.resource())
			}
		}
	}
	return rows
}

func (s *storage) resource() object {
	row := object{
		"id": "storage/" + s.node.name + "/" + s.id, "type": "storage", "storage": s.id, "node": s.node.name,
		"plugintype": s.settings["type"], "content": s.settings["content"], "shared": boolToInt(s.shared()),
		"status": "unknown",
	}
	if !s.node.down && s.checkOnline() == nil {
		maps.Copy(row, object{"status": "available", "disk": s.used(), "maxdisk": storageCapacity})
	}
	return row
}

// zoneResources lists each node's zones. Version 9 calls them networks.
func (r *request) zoneResources() (rows []object) {
	for _, n := range r.nodes {
		for _, zone := range append([]string{localZone}, r.zonesOn(n)...) {
			row := object{"id": "sdn/" + n.name + "/" + zone, "type": "sdn", "sdn": zone}
			if r.majorVersion() >= 9 {
				row = object{
					"id": "network/" + n.name + "/zone/" + zone, "type": "network",
					"network": zone, "network-type": "zone",
				}
			}
			row["node"] = n.name
			row["status"] = "ok"
			if r.hasPrivilege("/sdn/zones/"+zone, "SDN.Audit") {
				rows = append(rows, row)
			}
		}
	}
	return rows
}
