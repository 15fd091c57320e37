package cloudinit

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// NIC is a network device with its addressing.
type NIC struct {
	// Index is 0 for the engine's "net0", which the guest then calls "eth0".
	Index      int
	MAC        string
	IPv4, IPv6 Addressing
}

// Addressing is a NIC's setting for one address family.
type Addressing struct {
	// Address is an address with its prefix length, "dhcp", "auto" for SLAAC, or empty.
	Address string
	Gateway string
}

// DNS holds the settings of the guest's resolver.
type DNS struct {
	Servers []string `yaml:"addresses,omitempty"`
	Search  []string `yaml:"search,omitempty"`
}

const (
	dhcp  = "dhcp"
	slaac = "auto"
)

func (n NIC) name() string { return "eth" + strconv.Itoa(n.Index) }

func (a Addressing) static() (netip.Prefix, bool) {
	prefix, err := netip.ParsePrefix(a.Address)
	return prefix, err == nil
}

func (d DNS) isEmpty() bool { return len(d.Servers) == 0 && len(d.Search) == 0 }

func (s Settings) hasStaticAddress() bool {
	return slices.ContainsFunc(s.NICs, func(nic NIC) bool {
		_, static4 := nic.IPv4.static()
		_, static6 := nic.IPv6.static()
		return static4 || static6
	})
}

func (n NIC) isDeclared() bool { return n.IPv4.Address != "" || n.IPv6.Address != "" }

// ConfiguredNICs returns the NICs that the image sets up. If none has any addressing, the first
// one uses DHCP.
func (s Settings) ConfiguredNICs() []NIC {
	if s.NetworkData != "" || len(s.NICs) == 0 {
		return nil
	}
	nics := slices.DeleteFunc(slices.Clone(s.NICs), func(nic NIC) bool { return !nic.isDeclared() })
	if len(nics) == 0 {
		first := s.NICs[0]
		first.IPv4.Address = dhcp
		return []NIC{first}
	}
	return nics
}

func (s Settings) declaresNetwork() bool {
	return !s.DNS.isEmpty() || slices.ContainsFunc(s.NICs, NIC.isDeclared)
}

// NeedsNodeDNS reports whether the guest has a static address and lacks name servers or a search
// domain. The engine's drive then passes on those of the node.
func (s Settings) NeedsNodeDNS() bool {
	return s.NetworkData == "" && s.hasStaticAddress() && (len(s.DNS.Servers) == 0 || len(s.DNS.Search) == 0)
}

func (s Settings) resolver() DNS {
	dns := s.DNS
	if s.NeedsNodeDNS() && len(dns.Servers) == 0 {
		dns.Servers = s.NodeDNS.Servers
	}
	if s.NeedsNodeDNS() && len(dns.Search) == 0 {
		dns.Search = s.NodeDNS.Search
	}
	return dns
}

// ParseDNS returns the resolver settings in the network configuration that the engine renders for
// its own drive. That is YAML for NoCloud, and in the syntax of /etc/network/interfaces otherwise.
func ParseDNS(rendered string) DNS {
	var config networkV1
	if yaml.Unmarshal([]byte(rendered), &config) == nil {
		for _, entry := range config.Config {
			if entry.Type == "nameserver" {
				return DNS{slices.DeleteFunc(entry.Servers, isBlank), slices.DeleteFunc(entry.Search, isBlank)}
			}
		}
	}
	var dns DNS
	for line := range strings.Lines(rendered) {
		switch option, values, _ := strings.Cut(strings.TrimSpace(line), " "); option {
		case "dns_nameservers":
			dns.Servers = strings.Fields(values)
		case "dns_search":
			dns.Search = strings.Fields(values)
		}
	}
	return dns
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
