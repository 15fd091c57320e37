package proxmox

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

func init() {
	register(routes{
		"GET /nodes/{node}/network":            listInterfaces,
		"GET /nodes/{node}/network/{iface}":    readInterface,
		"POST /nodes/{node}/network":           noData(createInterface),
		"PUT /nodes/{node}/network/{iface}":    noData(updateInterface),
		"DELETE /nodes/{node}/network/{iface}": noData(deleteInterface),
		"PUT /nodes/{node}/network":            func(r *request) (any, error) { return r.forkNetworkReload(), nil },
		"DELETE /nodes/{node}/network":         noData(revertInterfaces),
	})
}

func revertInterfaces(r *request) error {
	r.node.staged = nil
	return nil
}

// shownInterfaces returns the interfaces that a read reports: the staged file if there is one.
func (n *node) shownInterfaces() sections {
	if n.staged != nil {
		return n.staged
	}
	return n.interfaces
}

// stageInterfaces keeps an edited file for the next reload.
func (n *node) stageInterfaces(file sections) error {
	err := checkInterfaces(file)
	if err == nil {
		n.staged = file
	}
	return err
}

func isBridge(settings values) bool {
	return settings["type"] == "bridge" || settings["type"] == "OVSBridge"
}

// checkBridge fails unless a NIC can be plugged into that bridge or vnet on the node now.
func (n *node) checkBridge(bridge string) error {
	if bridge == "" || isBridge(n.interfaces[bridge]) || slices.Contains(n.vnets, bridge) {
		return nil
	}
	return failf("bridge '%s' does not exist", bridge)
}

func (r *request) interfaceRow(name string, settings values) object {
	row := settings.typed(r.api.Operation("POST /nodes/{node}/network").Params)
	row["priority"] = settings.number("priority")
	row["families"] = []string{"inet"}
	row["method"] = "manual"
	row["method6"] = "manual"
	row["type"] = shownType(name, settings)
	// The node returns these as text, as it reads them from its file.
	for _, key := range []string{"mtu", "vlan-id"} {
		if settings.has(key) {
			row[key] = settings[key]
		}
	}
	if settings.has("exists") {
		row["exists"] = 1
	}
	if r.node.interfaces[name] != nil {
		row["active"] = 1
	}
	for _, family := range []string{"", "6"} {
		if address, mask, ok := strings.Cut(settings["cidr"+family], "/"); ok {
			row["address"+family] = address
			row["netmask"+family] = mask
			row["method"+family] = "static"
		}
	}
	if settings.has("cidr6") {
		row["families"] = []string{"inet", "inet6"}
	}
	return row
}

func listInterfaces(r *request) (any, error) {
	filter := r.params["type"]
	rows := []object{}
	shown := r.node.shownInterfaces()
	for _, name := range sortedKeys(shown) {
		settings := shown[name]
		if filter != "" && filter != settings["type"] && (!strings.HasPrefix(filter, "any_") || !isBridge(settings)) {
			continue
		}
		if !isBridge(settings) || r.hasPrivilege("/sdn/zones/"+localZone+"/"+name, "SDN.Audit", "SDN.Use") {
			row := r.interfaceRow(name, settings)
			row["iface"] = name
			rows = append(rows, row)
		}
	}
	if filter == "any_bridge" {
		rows = append(rows, r.vnetInterfaces()...)
	}
	if changes := r.node.networkChanges(); changes != "" {
		r.extra["changes"] = changes
	}
	return rows, nil
}

// networkChanges returns a simplified diff between the running and the staged file.
func (n *node) networkChanges() string {
	var lines strings.Builder
	stanzas := func(sign string, from, other sections) {
		for _, name := range sortedKeys(from) {
			if !maps.Equal(from[name], other[name]) {
				lines.WriteString(sign + "iface " + name + " inet manual\n")
			}
		}
	}
	stanzas("-", n.interfaces, n.shownInterfaces())
	stanzas("+", n.shownInterfaces(), n.interfaces)
	if lines.Len() == 0 {
		return ""
	}
	return "--- /etc/network/interfaces\n+++ /etc/network/interfaces.new\n" + lines.String()
}

func (r *request) interfaceNamed() (values, error) {
	if settings := r.node.shownInterfaces()[r.params["iface"]]; settings != nil {
		return settings, nil
	}
	return nil, badParam("iface", "interface does not exist")
}

func readInterface(r *request) (any, error) {
	settings, err := r.interfaceNamed()
	if err != nil {
		return nil, err
	}
	return r.interfaceRow(r.params["iface"], settings), nil
}

func createInterface(r *request) error {
	shown := r.node.shownInterfaces()
	if shown[r.params["iface"]] != nil {
		return badParam("iface", "interface already exists")
	}
	return r.stageInterface(values{"priority": strconv.Itoa(len(shown) + 3)})
}

func updateInterface(r *request) error {
	settings, err := r.interfaceNamed()
	if err != nil {
		return err
	}
	return r.stageInterface(settings.without(r.params.list("delete")...))
}

func (r *request) stageInterface(settings values) error {
	name := r.params["iface"]
	file := r.node.shownInterfaces().clone()
	if err := checkInterfaceParams(file, r.params); err != nil {
		return err
	}
	settings.merge(r.params.without("node", "iface", "delete"))
	keepGivenFamilies(settings, r.params)
	normalizeInterface(name, settings)
	file[name] = settings
	return r.node.stageInterfaces(file)
}

func deleteInterface(r *request) error {
	if _, err := r.interfaceNamed(); err != nil {
		return err
	}
	file := r.node.shownInterfaces().clone()
	delete(file, r.params["iface"])
	return r.node.stageInterfaces(file)
}

func (r *request) forkNetworkReload() string {
	return r.forkTask("srvreload", "networking", func(t *task) error {
		t.node.interfaces = t.node.shownInterfaces()
		t.node.staged = nil
		t.node.vnets = t.vnetsOn(t.node)
		return nil
	})
}
