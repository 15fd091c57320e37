package proxmox

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxAgentWait is how long a real node waits for an agent that does not respond.
const maxAgentWait = 3 * time.Second

const (
	guestBridgeMAC = "7a:00:00:00:00:01"
	loopbackMAC    = "00:00:00:00:00:00"
)

var loopbackAddresses = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/8"), netip.MustParsePrefix("::1/128")}

func init() {
	const agent = vmPath + "/agent/"
	register(routes{
		"POST " + agent + "ping":                  onAgent(func(*request, *guest) any { return object{} }),
		"GET " + agent + "network-get-interfaces": onAgent(agentInterfaces),
		"GET " + agent + "get-host-name":          onAgent(agentHostName),
	})
}

func agentHostName(_ *request, g *guest) any { return object{"host-name": g.bootConfig["name"]} }

func onAgent(result func(r *request, g *guest) any) handler {
	return onGuest(qemu, func(r *request, g *guest) (any, error) {
		switch {
		case !hasAgent(g.config):
			return nil, failf("No QEMU guest agent configured")
		case !g.running:
			return nil, failf("VM %d is not running", g.id)
		case !r.agentResponds(g):
			r.sleep(min(maxAgentWait, r.jobs.TaskTime()/4), nil)
			return nil, failf("QEMU guest agent is not running")
		}
		return object{"result": result(r, g)}, nil
	})
}

// agentResponds reports whether the guest agent responds. It does once a VM with a bootable drive has finished booting.
func (c *cluster) agentResponds(g *guest) bool {
	bootable := slices.ContainsFunc(drivesOf(g.bootConfig), func(d drive) bool {
		return slices.Contains(buses, baseKey(d.key)) && d.hasVolume() && !d.isCloudInit()
	})
	return bootable && !g.paused && !c.behaviourOf(g).SilentAgent && c.hasBooted(g)
}

func (c *cluster) hasBooted(g *guest) bool {
	return g.running && time.Since(g.bootedAt) >= cmp.Or(c.behaviourOf(g).AgentDelay, c.jobs.TaskTime())
}

func agentInterfaces(r *request, g *guest) any {
	rows := []object{agentInterface("lo", loopbackMAC, loopbackAddresses...)}
	for _, key := range g.nicKeys() {
		nic := parseNIC(g.config[key])
		var addresses []netip.Prefix
		if !nic.flag("link_down") {
			static := parseProperties(g.bootConfig["ipconfig"+strconv.Itoa(keyIndex(key))], "")
			addresses = r.addressesOf(g, key, nic["macaddr"], static)
		}
		name := "eth" + strconv.Itoa(keyIndex(key))
		if bridge := r.behaviourOf(g).GuestBridge; bridge != "" && len(rows) == 1 {
			rows = append(rows, agentInterface(name, nic["macaddr"]))
			rows = append(rows, agentInterface(bridge, guestBridgeMAC, addresses...))
		} else {
			rows = append(rows, agentInterface(name, nic["macaddr"], addresses...))
		}
	}
	return rows
}

func agentInterface(name, mac string, addresses ...netip.Prefix) object {
	row := object{"name": name, "hardware-address": strings.ToLower(mac)}
	listed := []object{}
	for _, address := range addresses {
		family := "ipv6"
		if address.Addr().Is4() {
			family = "ipv4"
		}
		listed = append(listed, object{
			"ip-address": address.Addr().String(), "ip-address-type": family, "prefix": address.Bits(),
		})
	}
	if len(listed) > 0 {
		row["ip-addresses"] = listed
	}
	return row
}

// addressesOf returns a NIC's addresses, starting from the static ones in the ip and ip6 keys. Without a static
// IPv4 address it adds the SDN leases, and if there is still none it invents one. It always adds a link-local address.
func (c *cluster) addressesOf(g *guest, key, mac string, static values) []netip.Prefix {
	var addresses []netip.Prefix
	for _, text := range []string{static["ip"], static["ip6"]} {
		if address, err := netip.ParsePrefix(text); err == nil {
			addresses = append(addresses, address)
		}
	}
	isV4 := func(address netip.Prefix) bool { return address.Addr().Is4() }
	if !slices.ContainsFunc(addresses, isV4) {
		addresses = append(c.leasesOf(g, mac), addresses...)
	}
	if !slices.ContainsFunc(addresses, isV4) {
		const hosts = 250
		invented := [4]byte{10, byte(100 + keyIndex(key)), byte(g.id / hosts), byte(2 + g.id%hosts)}
		addresses = slices.Insert(addresses, 0, netip.PrefixFrom(netip.AddrFrom4(invented), 16))
	}
	linkLocal := [16]byte{0xfe, 0x80}
	if hardware, err := net.ParseMAC(mac); err == nil {
		copy(linkLocal[8:], []byte{
			hardware[0] ^ 2, hardware[1], hardware[2], 0xff, 0xfe, hardware[3], hardware[4], hardware[5],
		})
	}
	return append(addresses, netip.PrefixFrom(netip.AddrFrom16(linkLocal), 64))
}
