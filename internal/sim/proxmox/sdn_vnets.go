package proxmox

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

const (
	vnetsPath   = "/cluster/sdn/vnets"
	subnetsPath = vnetsPath + "/{vnet}/subnets"

	maxVLANTag = 4096
)

func init() {
	vnets := staged(&sectionConfig{
		path: vnetsPath, idParam: "vnet",
		missing:   "sdn vnet '{}' does not exist",
		duplicate: "sdn vnet object ID '{}' already defined",
		failure:   "{} sdn vnet object failed: ",
		types:     map[string]string{"vnet": "zone! tag alias vlanaware isolate-ports"},
		permit:    permitVnet,
		visible:   func(r *request, id string, _ values) bool { return r.authorizeVnet(id, false) == nil },
		check:     checkVnet,
		remove: func(r *request, id string, _ values) error {
			if len(r.sectionsAt(subnetsPath).idsWith("vnet", id)) > 0 {
				return badParam("vnet", "Can't delete vnet if subnets exists")
			}
			return nil
		},
	})
	register(vnets.routes())

	subnets := staged(&sectionConfig{
		path: subnetsPath, idParam: "subnet",
		missing:   "sdn subnet '{}' does not exist",
		duplicate: "sdn subnet object ID '{}' already defined",
		failure:   "{} sdn subnet object failed: ",
		types:     map[string]string{"subnet": "vnet! gateway snat dnszoneprefix dhcp-range dhcp-dns-server"},
		idOf:      subnetID,
		permit:    func(r *request, _ string, write bool) error { return r.authorizeStagedVnet(write) },
		visible:   func(r *request, _ string, settings values) bool { return settings["vnet"] == r.params["vnet"] },
		check:     checkSubnet, remove: checkSubnetEmpty, view: viewSubnet,
	})
	family := subnets.routes()
	family["GET "+subnetsPath] = func(r *request) (any, error) {
		if err := r.authorizeStagedVnet(false); err != nil {
			return nil, err
		}
		return subnets.list(r)
	}
	register(family)
}

// authorizeVnet requires the privilege to read or change a vnet. The vnet's ACL path is below that of its zone.
func (r *request) authorizeVnet(id string, write bool) error {
	path := "/sdn/zones/" + cmp.Or(r.sectionsAt(vnetsPath)[id]["zone"], r.runningSDN(vnetsPath)[id]["zone"]) + "/" + id
	if write {
		return r.requireAny(path, "SDN.Allocate")
	}
	return r.requireAny(path, "SDN.Audit", "SDN.Allocate")
}

// authorizeStagedVnet is like authorizeVnet, but also fails for a vnet that is deleted and still running.
func (r *request) authorizeStagedVnet(write bool) error {
	if r.sectionsAt(vnetsPath)[r.params["vnet"]] == nil {
		return failf("sdn vnet '%s' does not exist", r.params["vnet"])
	}
	return r.authorizeVnet(r.params["vnet"], write)
}

func permitVnet(r *request, _ string, write bool) error {
	if r.operation.Name != "POST "+vnetsPath {
		return r.authorizeStagedVnet(write)
	}
	r.params["type"] = "vnet"
	return nil
}

func checkVnet(r *request, id string, old, next values) error {
	hasSubnets := len(r.sectionsAt(subnetsPath).idsWith("vnet", id)) > 0
	zone := r.sectionsAt(zonesPath)[next["zone"]]
	switch {
	case hasSubnets && old["zone"] != next["zone"]:
		return badParam("zone", "can't change zone if subnets exist")
	case zone == nil:
		return failf("cannot lookup undefined type!")
	case hasSubnets && next.flag("vlanaware"):
		return badParam("vlanaware", "vlanaware vnet is not compatible with subnets")
	case zone["type"] == "evpn" && next.flag("vlanaware"):
		return badParam("vlan-aware", "vlan-aware option can't be enabled with evpn")
	}
	return r.checkVnetTag(id, next, zone["type"])
}

func isOverlay(zoneType string) bool { return zoneType == "vxlan" || zoneType == "evpn" }

// checkVnetTag requires a VLAN tag to be unique in its zone, and a VXLAN tag to be unique across all overlay zones.
func (r *request) checkVnetTag(id string, vnet values, zoneType string) error {
	switch tagged := vnet.has("tag"); {
	case zoneType == "simple" && tagged:
		return badParam("tag", "vlan tag is not allowed on simple zone")
	case zoneType == "simple":
		return nil
	case zoneType == "vlan" && !tagged:
		return badParam("tag", "missing vlan tag")
	case isOverlay(zoneType) && !tagged:
		return badParam("tag", "missing vxlan tag")
	case !isOverlay(zoneType) && vnet.number("tag") > maxVLANTag:
		return badParam("tag", "vlan tag max value is %d", maxVLANTag)
	}
	vnets := r.sectionsAt(vnetsPath)
	for _, other := range vnets.idsWith("tag", vnet["tag"]) {
		zone := vnets[other]["zone"]
		bothOverlays := isOverlay(zoneType) && isOverlay(r.sectionsAt(zonesPath)[zone]["type"])
		if other != id && (zone == vnet["zone"] || bothOverlays) {
			return badParam("tag", "tag %s already exist in vnet %s", vnet["tag"], other)
		}
	}
	return nil
}

// subnetID turns the network of a create into an id such as zone-10.0.0.0-24.
func subnetID(r *request) string {
	if network, mask, isNetwork := strings.Cut(r.params["subnet"], "/"); isNetwork {
		return r.sectionsAt(vnetsPath)[r.params["vnet"]]["zone"] + "-" + network + "-" + mask
	}
	return r.params["subnet"]
}

// splitSubnetID returns the zone and the network in a subnet's id. The network is invalid if the id is malformed.
func splitSubnetID(id string) (zone string, network netip.Prefix) {
	zone, rest, _ := strings.Cut(id, "-")
	network, _ = netip.ParsePrefix(strings.Replace(rest, "-", "/", 1))
	return zone, network
}

func viewSubnet(_ *request, id string, settings values, row object) {
	zone, network := splitSubnetID(id)
	ranges := []values{}
	for _, text := range settings.array("dhcp-range") {
		ranges = append(ranges, parseProperties(text, ""))
	}
	maps.Copy(row, object{
		"id": id, "zone": zone, "cidr": network.String(), "network": network.Addr().String(),
		"mask": strconv.Itoa(network.Bits()), "dhcp-range": ranges,
	})
}

// addressRange runs from first to last, both included.
type addressRange struct{ first, last netip.Addr }

func dhcpRanges(subnet values) []addressRange {
	var ranges []addressRange
	for _, text := range subnet.array("dhcp-range") {
		keys := parseProperties(text, "")
		// Both addresses have been validated against the schema.
		first, _ := netip.ParseAddr(keys["start-address"])
		last, _ := netip.ParseAddr(keys["end-address"])
		ranges = append(ranges, addressRange{first, last})
	}
	return ranges
}

func checkSubnet(r *request, id string, _, next values) error {
	_, network := splitSubnetID(id)
	gateway, _ := netip.ParseAddr(next["gateway"])
	switch {
	case !network.IsValid():
		return badParam("subnet", "invalid format - value does not look like a valid CIDR network")
	case r.sectionsAt(vnetsPath)[next["vnet"]].flag("vlanaware"):
		return badParam("vnet", "you can't add a subnet on a vlanaware vnet")
	case gateway.IsValid() && !network.Contains(gateway) && !network.IsSingleIP():
		return badParam("gateway", "%s is not in subnet %s", gateway, network)
	}
	ranges := dhcpRanges(next)
	for i, this := range ranges {
		overlaps := func(other addressRange) bool { return !this.last.Less(other.first) && !other.last.Less(this.first) }
		switch {
		case this.last.Less(this.first):
			return badParam("dhcp-range", "start-address %s must be smaller than end-address %s", this.first, this.last)
		case !network.Contains(this.first):
			return badParam("dhcp-range", "start-address %s is not in subnet %s", this.first, network)
		case !network.Contains(this.last):
			return badParam("dhcp-range", "end-address %s is not in subnet %s", this.last, network)
		case slices.ContainsFunc(ranges[:i], overlaps):
			return badParam("dhcp-range", "dhcp ranges must not overlap")
		}
	}
	return nil
}

func checkSubnetEmpty(r *request, id string, _ values) error {
	if _, network := splitSubnetID(id); len(stateOf[ipam](r.cluster).bySubnet[id]) > 0 {
		return failf("cannot delete subnet '%s', not empty", network)
	}
	return nil
}
