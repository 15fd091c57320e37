package proxmox

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"
)

// A fabric is stored under its id, and a node under "<fabric>/<node>". Both also have those ids in their settings.
const (
	fabricsPath     = "/cluster/sdn/fabrics/fabric"
	fabricNodesPath = "/cluster/sdn/fabrics/node"
	missingFabric   = "fabric '%s' does not exist in configuration"
)

func init() {
	stagedPaths = append(stagedPaths, fabricsPath, fabricNodesPath)
	const fabric, nodes = fabricsPath + "/{id}", fabricNodesPath + "/{fabric_id}"
	ignoresUnknownParams = append(ignoresUnknownParams, "GET "+fabric, "GET "+nodes+"/{node_id}")
	listNodes := func(r *request) (any, error) { return r.fabricRows(fabricNodesPath), nil }
	register(routes{
		"GET /cluster/sdn/fabrics/all": func(r *request) (any, error) {
			return object{"fabrics": r.fabricRows(fabricsPath), "nodes": r.fabricRows(fabricNodesPath)}, nil
		},
		"GET " + fabricsPath:             func(r *request) (any, error) { return r.fabricRows(fabricsPath), nil },
		"GET " + fabric:                  readFabricPart(fabricsPath),
		"POST " + fabricsPath:            changeFabrics("adding fabric", fabricsPath, addFabricPart),
		"PUT " + fabric:                  changeFabrics("updating fabric", fabricsPath, updateFabricPart),
		"DELETE " + fabric:               changeFabrics("deleting fabric", fabricsPath, deleteFabric),
		"GET " + fabricNodesPath:         listNodes,
		"GET " + nodes:                   listNodes,
		"GET " + nodes + "/{node_id}":    readFabricPart(fabricNodesPath),
		"POST " + nodes:                  changeFabrics("adding node", fabricNodesPath, addFabricPart),
		"PUT " + nodes + "/{node_id}":    changeFabrics("updating node", fabricNodesPath, updateFabricPart),
		"DELETE " + nodes + "/{node_id}": changeFabrics("deleting node", fabricNodesPath, deleteFabricPart),
	})
}

func (r *request) fabricKey() string {
	return cmp.Or(r.params["id"], r.params["fabric_id"]+"/"+r.params["node_id"])
}

func (c *cluster) fabricsDigest() string {
	return digestOf(c.sectionsAt(fabricsPath), c.sectionsAt(fabricNodesPath))
}

func (r *request) fabricRow(settings values) object {
	row := settings.typed(r.api.Operation("POST " + fabricNodesPath + "/{fabric_id}").Params)
	for _, key := range []string{"csnp_interval", "hello_interval"} {
		if settings.has(key) {
			row[key] = settings.number(key)
		}
	}
	return row
}

// fabricRows lists fabrics or their nodes. In the pending view, all values of a new object, even its name, are
// only in its pending field.
func (r *request) fabricRows(path string) []object {
	running := r.runningSDN(path)
	staged := r.sectionsAt(path)
	rows := []object{}
	shown := staged
	if r.params.flag("pending") {
		shown = withNewObjects(running, staged)
	} else if r.params.flag("running") {
		shown = running
	}
	for _, key := range sortedKeys(shown) {
		fabric, _, _ := strings.Cut(key, "/")
		selected := cmp.Or(r.params["fabric_id"], fabric) == fabric
		if !selected || !r.hasPrivilege("/sdn/fabrics/"+fabric, "SDN.Audit", "SDN.Allocate") {
			continue
		}
		row := r.fabricRow(shown[key])
		if state, changes := pendingChange(running[key], staged[key]); state != "" && r.params.flag("pending") {
			row["state"], row["pending"] = state, markDeleted(r.fabricRow(changes), changes)
		}
		rows = append(rows, row)
	}
	return rows
}

func (r *request) fabricPart(file sections) (values, error) {
	fabric := cmp.Or(r.params["id"], r.params["fabric_id"])
	switch part := file[r.fabricKey()]; {
	case part != nil:
		return part, nil
	case r.sectionsAt(fabricsPath)[fabric] == nil:
		return nil, failf(missingFabric, fabric)
	}
	return nil, failf("node '%s' does not exist in fabric '%s'", r.params["node_id"], fabric)
}

func readFabricPart(path string) handler {
	return func(r *request) (any, error) {
		part, err := r.fabricPart(r.sectionsAt(path))
		row := r.fabricRow(part)
		row["digest"] = r.fabricsDigest()
		return row, err
	}
}

// changeFabrics keeps a change only if all fabrics are valid with it.
func changeFabrics(doing, path string, change func(r *request, file sections) error) handler {
	return withErrorPrefix(doing+" failed: ", func(r *request) error {
		if err := firstError(checkSDNLock(r), checkDigest(r.params["digest"], r.fabricsDigest())); err != nil {
			return err
		}
		before := r.sectionsAt(path).clone()
		err := firstError(change(r, r.sectionsAt(path)), r.checkFabrics())
		if err != nil {
			r.configs[path] = before
		}
		return err
	})
}

func addFabricPart(r *request, file sections) error {
	switch {
	case file[r.fabricKey()] == nil:
		file[r.fabricKey()] = values{"protocol": r.params["protocol"]}
		return updateFabricPart(r, file)
	case r.params.has("id"):
		return failf("fabric '%s' already exists in config", r.params["id"])
	}
	return failf("node '%s' already exists in config for fabric %s", r.params["node_id"], r.params["fabric_id"])
}

func updateFabricPart(r *request, file sections) error {
	part, err := r.fabricPart(file)
	if err != nil {
		return err
	}
	if part["protocol"] != r.params["protocol"] {
		return failf("node has a different protocol than the referenced fabric")
	}
	part.merge(r.params.without("digest", "delete", "lock-token"))
	file[r.fabricKey()] = part.without(r.params.array("delete")...)
	return nil
}

func deleteFabricPart(r *request, file sections) error {
	_, err := r.fabricPart(file)
	delete(file, r.fabricKey())
	return err
}

// deleteFabric deletes a fabric and its nodes.
func deleteFabric(r *request, file sections) error {
	id := r.params["id"]
	if users := r.sectionsAt(controllersPath).idsWith("fabric", id); len(users) > 0 {
		return failf("this fabric is still used in the EVPN controller %q", users[0])
	}
	if users := r.sectionsAt(zonesPath).idsWith("fabric", id); len(users) > 0 {
		return failf("this fabric is still used in the VXLAN zone %q", users[0])
	}
	maps.DeleteFunc(r.sectionsAt(fabricNodesPath), func(_ string, node values) bool { return node["fabric_id"] == id })
	return deleteFabricPart(r, file)
}

func (c *cluster) checkFabrics() error {
	fabrics, nodes := c.sectionsAt(fabricsPath), c.sectionsAt(fabricNodesPath)
	for id, fabric := range fabrics {
		switch ospf := fabric["protocol"] == "ospf"; {
		case !fabric.has("ip_prefix") && !fabric.has("ip6_prefix"):
			return failf("fabric '%s' does not have an IP prefix configured", id)
		case ospf && fabric.has("ip6_prefix"):
			return failf("IPv6 is currently not supported for protocol ospf")
		case ospf && len(fabrics.idsWith("area", fabric["area"])) > 1:
			return failf("duplicate OSPF area")
		}
	}
	var interfaces []string
	for _, node := range nodes {
		if err := checkFabricNode(fabrics[node["fabric_id"]], node, nodes); err != nil {
			return err
		}
		for _, text := range node.array("interfaces") {
			name := node["node_id"] + "/" + parseProperties(text, "")["name"]
			if slices.Contains(interfaces, name) {
				return failf("interface is already in use by another fabric")
			}
			interfaces = append(interfaces, name)
		}
	}
	return nil
}

func checkFabricNode(fabric, node values, nodes sections) error {
	switch {
	case fabric == nil:
		return failf(missingFabric, node["fabric_id"])
	case fabric["protocol"] != node["protocol"]:
		return failf("node has a different protocol than the referenced fabric")
	}
	for _, key := range []string{"ip", "ip6"} {
		address, _ := netip.ParseAddr(node[key])
		prefix, _ := netip.ParsePrefix(fabric[key+"_prefix"])
		switch {
		case !address.IsValid() && !prefix.IsValid():
		case !prefix.IsValid():
			return failf("fabric '%s' does not have an IP prefix configured for the node IP %s", fabric["id"], address)
		case !address.IsValid():
			return failf("node '%s' does not have an IP configured for this fabric prefix %s", node["node_id"], prefix)
		case !prefix.Contains(address):
			return failf("node IP %s is outside the IP prefix %s of the fabric", address, prefix)
		case len(nodes.idsWith(key, node[key])) > 1:
			return failf("fabric %s contains nodes with duplicated IPs", fabric["id"])
		}
	}
	return nil
}
