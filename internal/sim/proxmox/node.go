package proxmox

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Each node has these resources, which are enough for a large fleet.
const (
	nodeCPUs   = 128
	nodeMemory = 8 * tib
	nodeDisk   = 100 * gib
)

// node is one host of the cluster.
type node struct {
	name string
	down bool
	// downUnnoticed is true while the node is down but listings still show its last known state.
	downUnnoticed bool
	started       time.Time
	dns           values
	// interfaces is the running network configuration. staged is the edited file, or nil if there are no edits.
	interfaces, staged sections
	// vnets lists the vnets that are bridges since the last reload.
	vnets []string
	// files holds what was written over SSH outside any storage, by path. A directory is nil.
	files map[string]*blob
}

func init() {
	register(routes{
		"GET /version":              readVersion,
		"GET /nodes/{node}/version": readVersion,
		"GET /nodes":                listNodes,
		"GET /cluster/status":       readClusterStatus,
		"GET /nodes/{node}/status":  readNodeStatus,
		"GET /nodes/{node}/dns":     func(r *request) (any, error) { return r.node.dns.clone(), nil },
		"PUT /nodes/{node}/dns":     noData(updateDNS),
	})
}

func updateDNS(r *request) error {
	r.node.dns = r.params.without("node")
	return nil
}

// addNode adds a node whose bridge vmbr0 has that address in a /24.
func (c *cluster) addNode(name, address, gateway string) {
	c.nodes = append(c.nodes, &node{
		name: name, started: time.Now(), files: map[string]*blob{},
		dns: values{"dns1": "192.0.2.53", "search": "example.com"},
		interfaces: sections{
			"eno1": {"type": "eth", "exists": "1", "priority": "3"},
			"vmbr0": {
				"type": "bridge", "cidr": address + "/24", "gateway": gateway, "autostart": "1", "priority": "4",
				"bridge_ports": "eno1", "bridge_stp": "off", "bridge_fd": "0",
			},
		},
	})
}

func (c *cluster) nodeNamed(name string) *node {
	if i := slices.IndexFunc(c.nodes, func(n *node) bool { return n.name == name }); i >= 0 {
		return c.nodes[i]
	}
	return nil
}

func (n *node) address() string {
	address, _, _ := strings.Cut(n.interfaces["vmbr0"]["cidr"], "/")
	return address
}

func (n *node) listedAsDown() bool { return n.down && !n.downUnnoticed }

func (n *node) uptime() int { return 1 + int(time.Since(n.started).Seconds()) }

func readVersion(r *request) (any, error) {
	return object{
		"version": r.packageVersion,
		"release": release(r.packageVersion),
		"repoid":  digestOf(r.packageVersion)[:16],
	}, nil
}

// memoryUsed returns the bytes that a node and its running guests take. A guest takes all its memory at once.
func (c *cluster) memoryUsed(n *node) int64 {
	used := gib
	for _, g := range c.guests {
		if g.node == n && g.running {
			used += int64(memoryMB(g.config)) * mib
		}
	}
	return used
}

func (r *request) nodeRow(n *node) object {
	row := object{"id": "node/" + n.name, "type": "node", "node": n.name, "status": "offline"}
	if n.listedAsDown() {
		return row
	}
	row["status"], row["level"] = "online", ""
	if r.hasPrivilege("/nodes/"+n.name, "Sys.Audit") {
		maps.Copy(row, object{
			"cpu": 0, "maxcpu": nodeCPUs, "mem": r.memoryUsed(n), "maxmem": nodeMemory,
			"disk": gib, "maxdisk": nodeDisk, "uptime": n.uptime(),
		})
	}
	return row
}

func listNodes(r *request) (any, error) {
	rows := make([]object, len(r.nodes))
	for i, n := range r.nodes {
		rows[i] = r.nodeRow(n)
		rows[i]["ssl_fingerprint"] = strings.Repeat("00:", 31) + fmt.Sprintf("%02X", i)
	}
	return rows, nil
}

func readClusterStatus(r *request) (any, error) {
	rows, clustered := []object{}, len(r.nodes) > 1
	if clustered {
		rows = append(rows, object{
			"id": "cluster", "type": "cluster", "name": "sim",
			"nodes": len(r.nodes), "quorate": 1, "version": len(r.nodes),
		})
	}
	for i, n := range r.nodes {
		rows = append(rows, object{
			"id": "node/" + n.name, "type": "node", "name": n.name, "ip": n.address(), "level": "",
			"local": boolToInt(i == 0), "nodeid": i + boolToInt(clustered), "online": boolToInt(!n.listedAsDown()),
		})
	}
	return rows, nil
}

func readNodeStatus(r *request) (any, error) {
	used := r.memoryUsed(r.node)
	return object{
		"uptime": r.node.uptime(), "cpu": 0, "loadavg": []string{"0.00", "0.00", "0.00"},
		"pveversion": "pve-manager/" + r.packageVersion,
		"cpuinfo":    object{"model": "Simulated CPU", "sockets": 2, "cores": nodeCPUs / 2, "cpus": nodeCPUs},
		"memory":     object{"total": nodeMemory, "used": used, "free": nodeMemory - used, "available": nodeMemory - used},
		"rootfs":     object{"total": nodeDisk, "used": gib, "free": nodeDisk - gib, "avail": nodeDisk - gib},
		"boot-info":  object{"mode": "efi", "secureboot": 0},
	}, nil
}
