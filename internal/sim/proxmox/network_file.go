package proxmox

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

const defaultMTU = 1500

var (
	dottedVLAN   = regexp.MustCompile(`^(\S+)\.(\d+)$`)
	numberedVLAN = regexp.MustCompile(`^vlan(\d+)$`)
	numberedBond = regexp.MustCompile(`^bond\d+$`)
)

// checkInterfaceParams refuses a gateway or a port that another interface has.
func checkInterfaceParams(file sections, params values) error {
	if err := checkHostAddress6(cmp.Or(params["cidr6"], params["address6"])); err != nil {
		return err
	}
	for _, name := range sortedKeys(file) {
		if name == params["iface"] {
			continue
		}
		for key, label := range map[string]string{"gateway": "Default gateway", "gateway6": "Default ipv6 gateway"} {
			if params[key] != "" && file[name].has(key) {
				return badParam(key, "%s already exists on interface '%s'.", label, name)
			}
		}
		used := slices.Concat(file[name].list("bridge_ports"), file[name].list("slaves"))
		for _, key := range []string{"bridge_ports", "slaves"} {
			if i := slices.IndexFunc(params.list(key), func(port string) bool { return slices.Contains(used, port) }); i >= 0 {
				return badParam(key, "%s is already used on interface '%s'.", params.list(key)[i], name)
			}
		}
	}
	return nil
}

// reservedRanges6 holds the IPv6 ranges that a node refuses as its address, by the engine's name for them.
var reservedRanges6 = map[string]netip.Prefix{
	"DOCUMENTATION": netip.MustParsePrefix("2001:db8::/32"),
	"MULTICAST":     netip.MustParsePrefix("ff00::/8"),
	"LOOPBACK":      netip.MustParsePrefix("::1/128"),
	"UNSPECIFIED":   netip.MustParsePrefix("::/128"),
}

func checkHostAddress6(cidr string) error {
	text, _, _ := strings.Cut(cidr, "/")
	address, _ := netip.ParseAddr(text) // Empty text yields the zero address, which is in no range.
	for name, reserved := range reservedRanges6 {
		if reserved.Contains(address) {
			return badParam("address", "%s with type '%s', cannot be used as host IPv6 address.", text, name)
		}
	}
	return nil
}

// keepGivenFamilies drops the address families that a write does not repeat. If it has neither, IPv4 is kept.
func keepGivenFamilies(settings, params values) {
	if params["cidr6"] == "" && params["address6"] == "" {
		settings.merge(values{"cidr6": "", "gateway6": ""})
	} else if params["cidr"] == "" && params["address"] == "" {
		settings.merge(values{"cidr": "", "gateway": ""})
	}
}

// normalizeInterface rewrites an interface's settings as the node reads them back from its file.
func normalizeInterface(name string, settings values) {
	for _, key := range []string{"bridge_ports", "slaves"} {
		settings.merge(values{key: strings.Join(sortedSet(settings.list(key)), " ")})
	}
	if !settings.flag("autostart") {
		delete(settings, "autostart")
	}
	if comments := strings.TrimSpace(settings["comments"]); comments != "" {
		settings["comments"] = comments + "\n"
	}
	switch settings["type"] {
	case "bridge":
		normalizeBridge(settings)
	case "bond":
		normalizeBond(settings)
	case "vlan":
		if parts := dottedVLAN.FindStringSubmatch(name); parts != nil {
			settings["vlan-raw-device"], settings["vlan-id"] = parts[1], parts[2]
		} else if parts := numberedVLAN.FindStringSubmatch(name); parts != nil {
			settings["vlan-id"] = parts[1]
		}
	}
}

// normalizeBridge makes a bridge VLAN-aware if it has the bridge_vlan_aware key, even with the value 0.
func normalizeBridge(settings values) {
	settings["bridge_stp"], settings["bridge_fd"] = "off", "0"
	if !settings.has("bridge_vlan_aware") {
		delete(settings, "bridge_vids")
		return
	}
	settings["bridge_vlan_aware"] = "1"
	settings["bridge_vids"] = cmp.Or(strings.Join(settings.list("bridge_vids"), " "), "2-4094")
}

func normalizeBond(settings values) {
	mode := cmp.Or(settings["bond_mode"], "balance-rr")
	settings["bond_mode"], settings["bond_miimon"] = mode, "100"
	if mode != "active-backup" {
		delete(settings, "bond-primary")
	}
	if mode != "balance-xor" && mode != "802.3ad" {
		delete(settings, "bond_xmit_hash_policy")
	}
}

// shownType returns the type that the node reads from its file. The node recognises a bond only by its name.
func shownType(name string, settings values) string {
	if settings["type"] == "bond" && !numberedBond.MatchString(name) {
		return "unknown"
	}
	return settings["type"]
}

// checkInterfaces validates the ports of each bridge, the slaves of each bond and the parent of each VLAN.
func checkInterfaces(file sections) error {
	checks := map[string]func(sections, string) error{
		"bridge": checkBridgePorts, "bond": checkBondSlaves, "vlan": checkVLANParent,
	}
	for _, name := range sortedKeys(file) {
		if check := checks[file[name]["type"]]; check != nil {
			if err := check(file, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkBridgePorts(file sections, name string) error {
	for _, port := range file[name].list("bridge_ports") {
		switch {
		case file[port] == nil && dottedVLAN.MatchString(port):
			continue
		case file[port] == nil:
			return failf("bridge '%s' - unable to find bridge port '%s'", name, port)
		case file[port].has("cidr") || file[port].has("cidr6"):
			return failf("iface %s - ip address can't be set on interface if bridged in %s", port, name)
		}
		if err := checkMTU(file, port, name); err != nil {
			return err
		}
	}
	return nil
}

func checkBondSlaves(file sections, name string) error {
	slaves := file[name].list("slaves")
	for _, slave := range slaves {
		if kind := file[slave]["type"]; kind != "eth" && kind != "bond" {
			return failf("bond '%s' - wrong interface type on slave '%s' ('%s' != 'eth or bond')", name, slave, kind)
		}
	}
	if primary := file[name]["bond-primary"]; primary != "" && !slices.Contains(slaves, primary) {
		return failf("bond '%s' - bond-primary interface is not a slave", name)
	}
	return nil
}

func checkVLANParent(file sections, name string) error {
	switch parent := file[name]["vlan-raw-device"]; {
	case parent == "":
		return failf("missing vlan-raw-device option")
	case !file[name].has("vlan-id"):
		return failf("missing vlan-id option")
	case file[parent] == nil:
		return failf("vlan '%s' - unable to find parent '%s'", name, parent)
	default:
		return checkMTU(file, parent, name)
	}
}

func checkMTU(file sections, parent, child string) error {
	limit, mtu := file[parent].numberOr("mtu", defaultMTU), file[child].number("mtu")
	if mtu > limit && (file[parent]["type"] != "bond" || file[parent].has("mtu")) {
		return failf("interface '%s' - mtu %d is lower than '%s' - mtu %d", parent, limit, child, mtu)
	}
	return nil
}
