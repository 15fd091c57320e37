package proxmox

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"
)

const ipamsPath = "/cluster/sdn/ipams"

// ipam holds the addresses that guests' NICs took from subnets with DHCP.
type ipam struct {
	bySubnet map[string]map[netip.Addr]lease
	byGuest  map[int][]lease
}

type lease struct {
	subnet, vnet, mac, hostname string
	vmid                        int
	address                     netip.Prefix
}

func (i *ipam) setUp(*cluster) {
	i.bySubnet = map[string]map[netip.Addr]lease{}
	i.byGuest = map[int][]lease{}
}

func init() {
	register((&sectionConfig{
		path: ipamsPath, idParam: "ipam",
		missing:   "sdn '{}' does not exist",
		duplicate: "sdn ipam object ID '{}' already defined",
		failure:   "{} sdn ipam object failed: ",
		types:     map[string]string{"pve": ""},
		guard:     checkSDNLock,
		visible: func(r *request, id string, _ values) bool {
			return r.hasPrivilege("/sdn/ipams/"+id, "SDN.Audit", "SDN.Allocate")
		},
		remove: func(_ *request, id string, _ values) error { return failf("can't delete the built-in ipam '%s'", id) },
	}).routes())
	register(routes{"GET " + ipamsPath + "/{ipam}/status": listLeases})
	destroyHooks = append(destroyHooks, func(c *cluster, g *guest, _ bool) {
		stateOf[ipam](c).release(g, func(lease) bool { return true })
	})
}

func (i *ipam) release(g *guest, ended func(lease) bool) {
	i.byGuest[g.id] = slices.DeleteFunc(i.byGuest[g.id], func(l lease) bool {
		if ended(l) {
			delete(i.bySubnet[l.subnet], l.address.Addr())
		}
		return ended(l)
	})
}

// leaseAddresses brings a guest's leases in line with its NICs, from the applied subnets.
func (c *cluster) leaseAddresses(g *guest) {
	vnetOf := values{}
	for _, key := range g.nicKeys() {
		nic := parseProperties(g.config[key], "")
		// A container's NIC names its MAC, and a VM's starts with it.
		vnetOf[cmp.Or(nic["hwaddr"], parseNIC(g.config[key])["macaddr"])] = nic["bridge"]
	}
	state := stateOf[ipam](c)
	subnets := c.runningSDN(subnetsPath)
	state.release(g, func(l lease) bool { return vnetOf[l.mac] != l.vnet })
	for _, mac := range vnetOf.keys() {
		for _, id := range subnets.idsWith("vnet", vnetOf[mac]) {
			zoneID, network := splitSubnetID(id)
			zone := c.runningSDN(zonesPath)[zoneID]
			served := slices.ContainsFunc(c.leasesOf(g, mac), func(p netip.Prefix) bool {
				return p.Addr().Is4() == network.Addr().Is4()
			})
			if zone.has("ipam") && zone.has("dhcp") && !served {
				state.assignAddress(subnets[id], network, lease{
					subnet: id, vnet: vnetOf[mac], mac: mac, vmid: g.id,
					hostname: cmp.Or(g.config["name"], g.config["hostname"]),
				})
			}
		}
	}
}

// assignAddress records the lease with the first free address in the subnet's ranges, if there is one.
func (i *ipam) assignAddress(subnet values, network netip.Prefix, l lease) {
	if i.bySubnet[l.subnet] == nil {
		i.bySubnet[l.subnet] = map[netip.Addr]lease{}
	}
	gateway, _ := netip.ParseAddr(subnet["gateway"])
	for _, span := range dhcpRanges(subnet) {
		for address := span.first; address.IsValid() && !span.last.Less(address); address = address.Next() {
			if _, taken := i.bySubnet[l.subnet][address]; !taken && address != gateway {
				l.address = netip.PrefixFrom(address, network.Bits())
				i.bySubnet[l.subnet][address] = l
				i.byGuest[l.vmid] = append(i.byGuest[l.vmid], l)
				return
			}
		}
	}
}

func (c *cluster) leasesOf(g *guest, mac string) (addresses []netip.Prefix) {
	for _, l := range stateOf[ipam](c).byGuest[g.id] {
		if strings.EqualFold(l.mac, mac) {
			addresses = append(addresses, l.address)
		}
	}
	return addresses
}

func listLeases(r *request) (any, error) {
	rows, subnets := []object{}, r.sectionsAt(subnetsPath)
	for _, id := range sortedKeys(subnets) {
		zone, network := splitSubnetID(id)
		if r.sectionsAt(zonesPath)[zone]["ipam"] != r.params["ipam"] || r.authorizeVnet(subnets[id]["vnet"], false) != nil {
			continue
		}
		add := func(row object) {
			maps.Copy(row, object{"zone": zone, "vnet": subnets[id]["vnet"], "subnet": network.String()})
			rows = append(rows, row)
		}
		if subnets[id].has("gateway") {
			add(object{"ip": subnets[id]["gateway"], "gateway": 1})
		}
		leases := stateOf[ipam](r.cluster).bySubnet[id]
		for _, address := range slices.SortedFunc(maps.Keys(leases), netip.Addr.Compare) {
			l := leases[address]
			add(object{"ip": address.String(), "mac": l.mac, "vmid": l.vmid, "hostname": l.hostname})
		}
	}
	return rows, nil
}
