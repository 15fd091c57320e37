package proxmox

import (
	"slices"
	"strings"
)

const (
	zonesPath       = "/cluster/sdn/zones"
	controllersPath = "/cluster/sdn/controllers"
	sdnDNSPath      = "/cluster/sdn/dns"
)

func init() {
	const common = " nodes mtu dns reversedns dnszone ipam"
	register(staged(&sectionConfig{
		path: zonesPath, idParam: "zone",
		missing:   "sdn '{}' does not exist",
		duplicate: "sdn zone object ID '{}' already defined",
		failure:   "{} sdn zone object failed: ",
		types: map[string]string{
			"simple": "dhcp" + common,
			"vlan":   "bridge! bridge-disable-mac-learning" + common,
			"qinq":   "bridge! tag! vlan-protocol bridge-disable-mac-learning" + common,
			"vxlan":  "peers fabric vxlan-port" + common,
			"evpn": `controller! vrf-vxlan! exitnodes exitnodes-local-routing exitnodes-primary advertise-subnets
				disable-arp-nd-suppression bridge-disable-mac-learning rt-import vxlan-port mac` + common,
		},
		visible: func(r *request, id string, _ values) bool {
			return r.hasPrivilege("/sdn/zones/"+id, "SDN.Audit", "SDN.Allocate")
		},
		check: checkZone, remove: checkZoneUnused,
	}).routes())
	register(staged(&sectionConfig{
		path: controllersPath, idParam: "controller",
		missing:   "sdn '{}' does not exist",
		duplicate: "sdn controller object ID '{}' already defined",
		failure:   "{} sdn controller object failed: ",
		types: map[string]string{
			"evpn": "asn! peers fabric",
			"bgp":  "node! asn! peers! bgp-multipath-as-path-relax ebgp ebgp-multihop loopback",
			"isis": "node! isis-domain! isis-net! isis-ifaces! loopback",
		},
		visible: func(r *request, id string, _ values) bool {
			return r.hasPrivilege("/sdn/controllers/"+id, "SDN.Audit", "SDN.Allocate")
		},
		check: checkController,
		remove: func(r *request, id string, _ values) error {
			if zone := r.sectionsAt(zonesPath).idsWith("controller", id); len(zone) > 0 {
				return failf("controller %s is used by %s", id, zone[0])
			}
			return nil
		},
	}).routes())
	register(routes{"GET /nodes/{node}/sdn/zones": listNodeZones})
}

// idsWith lists the ids of the objects that have this value for the key.
func (s sections) idsWith(key, value string) []string {
	return slices.DeleteFunc(sortedKeys(s), func(id string) bool { return s[id][key] != value })
}

func checkController(r *request, _ string, old, next values) error {
	switch {
	case next["type"] != "evpn":
	case old == nil && len(r.sectionsAt(controllersPath).idsWith("type", "evpn")) > 0:
		return failf("only 1 global evpn controller can be defined")
	case next.has("peers") == next.has("fabric"):
		return failf("must have exactly one of peers / fabric defined")
	}
	return nil
}

func checkZone(r *request, id string, old, next values) error {
	for _, key := range []string{"nodes", "exitnodes"} {
		next.merge(values{key: strings.Join(sortedSet(next.list(key)), ",")})
	}
	for _, key := range []string{"dns", "reversedns"} {
		if server := r.params[key]; server != "" && r.sectionsAt(sdnDNSPath)[server] == nil {
			return badParam(key, "%s don't exist", server)
		}
	}
	switch {
	case old != nil && old["ipam"] != next["ipam"] && r.zoneHasSubnets(id):
		return badParam("ipam", "can't change ipam if a subnet is already defined in this zone")
	case r.params["dnszone"] != "" && r.params["dns"] == "":
		return badParam("dnszone", "missing dns server")
	case next.has("ipam") && r.sectionsAt(ipamsPath)[next["ipam"]] == nil:
		return badParam("ipam", "%s not existing", next["ipam"])
	case next["type"] == "vxlan" && next.has("peers") == next.has("fabric"):
		const exactlyOne = "must have exactly one of peers / fabric defined"
		return badParams(map[string]string{"peers": exactlyOne, "fabric": exactlyOne})
	case next["type"] == "evpn":
		return checkEVPNZone(r, id, next)
	}
	return nil
}

func (c *cluster) zoneHasSubnets(zone string) bool {
	return slices.ContainsFunc(sortedKeys(c.sectionsAt(subnetsPath)), func(id string) bool {
		return strings.HasPrefix(id, zone+"-")
	})
}

func checkEVPNZone(r *request, id string, zone values) error {
	switch controller := r.sectionsAt(controllersPath)[zone["controller"]]; {
	case controller == nil:
		return failf("controller %s don't exist", zone["controller"])
	case controller["type"] != "evpn":
		return failf("%s is not a evpn controller type", zone["controller"])
	}
	for _, other := range r.sectionsAt(zonesPath).idsWith("vrf-vxlan", zone["vrf-vxlan"]) {
		if other != id {
			return failf("vrf-vxlan %s is already declared in %s", zone["vrf-vxlan"], other)
		}
	}
	if !zone.has("mac") {
		zone["mac"] = r.randomMAC()
	}
	return nil
}

func checkZoneUnused(r *request, id string, _ values) error {
	if vnets := r.sectionsAt(vnetsPath).idsWith("zone", id); len(vnets) > 0 {
		return failf("zone %s is used by vnet %s", id, vnets[0])
	}
	return nil
}

// listNodeZones reports the status "error" for a zone if one of its vnets is not a bridge on the node.
func listNodeZones(r *request) (any, error) {
	rows := []object{}
	for _, zone := range r.zonesOn(r.node) {
		status := "available"
		for _, vnet := range r.runningSDN(vnetsPath).idsWith("zone", zone) {
			if r.node.checkBridge(vnet) != nil {
				status = "error"
			}
		}
		if r.hasPrivilege("/sdn/zones/"+zone, "SDN.Audit") {
			rows = append(rows, object{"zone": zone, "status": status})
		}
	}
	return rows, nil
}
