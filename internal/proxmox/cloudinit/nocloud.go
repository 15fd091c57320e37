package cloudinit

import (
	"cmp"
	"errors"

	"go.yaml.in/yaml/v3"
)

type noCloudMetadata struct {
	InstanceID    string `yaml:"instance-id"`
	LocalHostname string `yaml:"local-hostname"`
	// Hostname is what older versions of Talos read.
	Hostname string `yaml:"hostname"`
	// Keys here reach the guest even if the user data overrides those of the vendor data.
	Keys []string `yaml:"public-keys,omitempty"`
}

// noCloudFiles always returns all four files, because Afterburn reads nothing if one is missing.
func (s Settings) noCloudFiles() (map[string]string, error) {
	_, qualified := s.hostNames()
	metadata, metadataErr := yaml.Marshal(noCloudMetadata{s.InstanceID, qualified, qualified, s.Account.Keys})
	user, vendor, textsErr := s.userAndVendorData()
	network, networkErr := yaml.Marshal(s.noCloudNetwork())
	files := map[string]string{
		"meta-data":      string(metadata),
		"user-data":      user,
		"vendor-data":    cmp.Or(vendor, "#cloud-config\n{}\n"),
		"network-config": cmp.Or(s.NetworkData, string(network)),
	}
	return files, errors.Join(metadataErr, textsErr, networkErr)
}

// noCloudNetwork prefers version 1 of the format, which is the only one that Afterburn reads.
func (s Settings) noCloudNetwork() any {
	switch {
	case !s.declaresNetwork() && !s.hasCloudInit():
		// These guests use DHCP on every NIC by default.
		return networkV1{Version: 1}
	case !s.declaresNetwork() && s.Template:
		// Cloud-init takes this for no file, and uses DHCP on whichever NIC the clone has.
		return struct{}{}
	case s.hasCloudInit() && !s.DNS.isEmpty() && !s.hasStaticAddress() && len(s.NICs) > 0:
		// Cloud-init gives netplan the name servers of version 1 only for a static address.
		return s.dynamicNetworkV2()
	}
	return s.networkV1()
}

type networkV1 struct {
	Version int       `yaml:"version"`
	Config  []entryV1 `yaml:"config"`
}

type entryV1 struct {
	Type    string     `yaml:"type"`
	Name    string     `yaml:"name,omitempty"`
	MAC     string     `yaml:"mac_address,omitempty"`
	Subnets []subnetV1 `yaml:"subnets,omitempty"`
	Servers []string   `yaml:"address,omitempty"`
	Search  []string   `yaml:"search,omitempty"`
}

type subnetV1 struct {
	Type    string `yaml:"type"`
	Address string `yaml:"address,omitempty"`
	Gateway string `yaml:"gateway,omitempty"`
}

func (s Settings) networkV1() networkV1 {
	network := networkV1{Version: 1}
	for _, nic := range s.ConfiguredNICs() {
		entry := entryV1{Type: "physical", Name: nic.name(), MAC: nic.MAC}
		entry.Subnets = append(subnetsV1(nic.IPv4, "static", "dhcp4"), subnetsV1(nic.IPv6, "static6", "dhcp6")...)
		network.Config = append(network.Config, entry)
	}
	if dns := s.resolver(); !dns.isEmpty() {
		network.Config = append(network.Config, entryV1{Type: "nameserver", Servers: dns.Servers, Search: dns.Search})
	}
	return network
}

func subnetsV1(family Addressing, staticType, dhcpType string) []subnetV1 {
	switch _, static := family.static(); {
	case static:
		return []subnetV1{{Type: staticType, Address: family.Address, Gateway: family.Gateway}}
	case family.Address == dhcp:
		return []subnetV1{{Type: dhcpType}}
	case family.Address == slaac:
		return []subnetV1{{Type: "ipv6_slaac"}}
	}
	return nil
}

type networkV2 struct {
	Version   int                   `yaml:"version"`
	Ethernets map[string]ethernetV2 `yaml:"ethernets"`
}

type ethernetV2 struct {
	Match       matchV2 `yaml:"match"`
	Name        string  `yaml:"set-name"`
	DHCP4       bool    `yaml:"dhcp4,omitempty"`
	DHCP6       bool    `yaml:"dhcp6,omitempty"`
	AcceptRA    bool    `yaml:"accept-ra,omitempty"`
	Nameservers DNS     `yaml:"nameservers"`
}

type matchV2 struct {
	MAC string `yaml:"macaddress"`
}

// dynamicNetworkV2 renders NICs that have no static address.
func (s Settings) dynamicNetworkV2() networkV2 {
	network := networkV2{Version: 2, Ethernets: map[string]ethernetV2{}}
	for _, nic := range s.ConfiguredNICs() {
		network.Ethernets[nic.name()] = ethernetV2{
			Match: matchV2{nic.MAC},
			Name:  nic.name(),
			DHCP4: nic.IPv4.Address == dhcp,
			// Cloud-init renders the SLAAC of version 1 in the same way.
			DHCP6:       nic.IPv6.Address != "",
			AcceptRA:    nic.IPv6.Address == slaac,
			Nameservers: s.DNS,
		}
	}
	return network
}
