package cloudinit

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
)

// The files of an OpenStack config drive.
const (
	metadataPath    = "openstack/latest/meta_data.json"
	userDataPath    = "openstack/latest/user_data"
	vendorDataPath  = "openstack/latest/vendor_data.json"
	networkDataPath = "openstack/latest/network_data.json"
	interfacesPath  = "openstack/content/0000"
)

type configDriveMetadata struct {
	UUID          string            `json:"uuid"`
	Hostname      string            `json:"hostname"`
	Keys          map[string]string `json:"public_keys,omitempty"`
	AdminPassword string            `json:"admin_pass,omitempty"`
	Meta          map[string]string `json:"meta,omitempty"`
	NetworkConfig map[string]string `json:"network_config,omitempty"`
}

func (s Settings) configDriveFiles() (map[string]string, error) {
	short, qualified := s.hostNames()
	metadata := configDriveMetadata{UUID: s.InstanceID, Hostname: qualified, Keys: map[string]string{}}
	for i, key := range s.Account.Keys {
		metadata.Keys[fmt.Sprintf("key-%d", i)] = key
	}
	files := map[string]string{}
	documents := map[string]any{metadataPath: &metadata}

	if s.Windows {
		// Cloudbase-Init takes the account from the metadata, and Windows cannot use a hash.
		metadata.Hostname = short
		metadata.AdminPassword = s.Account.Password
		if s.Account.Name != "" {
			metadata.Meta = map[string]string{"admin_username": s.Account.Name}
		}
		if s.UserData != "" {
			files[userDataPath] = s.UserData
		}
	} else {
		user, vendor, err := s.userAndVendorData()
		if err != nil {
			return nil, err
		}
		files[userDataPath] = user
		documents[vendorDataPath] = map[string]string{"cloud-init": vendor}
	}

	switch path, err := customNetworkPath(s.NetworkData); {
	case err != nil:
		return nil, err
	case path == interfacesPath:
		metadata.NetworkConfig = map[string]string{"content_path": "/content/0000"}
		files[path] = s.NetworkData
	case path == networkDataPath:
		files[path] = s.NetworkData
	case s.declaresNetwork():
		documents[networkDataPath] = s.openStackNetwork()
	}

	for path, document := range documents {
		text, err := json.Marshal(document)
		if err != nil {
			return nil, err
		}
		files[path] = string(text)
	}
	return files, nil
}

var interfacesStanza = regexp.MustCompile(`(?m)^\s*iface\s`)

// customNetworkPath returns where a config drive carries the user's network data, if there is any.
func customNetworkPath(text string) (string, error) {
	var network struct {
		Links json.RawMessage `json:"links"`
	}
	switch {
	case text == "":
		return "", nil
	case json.Unmarshal([]byte(text), &network) == nil && network.Links != nil:
		return networkDataPath, nil
	case interfacesStanza.MatchString(text):
		return interfacesPath, nil
	}
	return "", errors.New(`on a config drive, which is the default for Windows, initialization.network_data must be ` +
		`OpenStack's network_data.json or have the syntax of /etc/network/interfaces. ` +
		`Use ip_config and dns instead, or set type = "nocloud"`)
}

type openStackNetwork struct {
	Links    []openStackLink    `json:"links"`
	Networks []openStackSubnet  `json:"networks"`
	Services []openStackService `json:"services"`
}

type openStackLink struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Type string `json:"type"`
	MAC  string `json:"ethernet_mac_address"`
}

type openStackSubnet struct {
	ID       string             `json:"id"`
	Link     string             `json:"link"`
	Type     string             `json:"type"`
	Address  string             `json:"ip_address,omitempty"`
	Netmask  string             `json:"netmask,omitempty"`
	Routes   []openStackRoute   `json:"routes,omitempty"`
	Services []openStackService `json:"services,omitempty"`
	// Servers and Search are cloud-init's additions to the format.
	Servers []string `json:"dns_nameservers,omitempty"`
	Search  []string `json:"dns_search,omitempty"`
}

type openStackRoute struct {
	Network string `json:"network"`
	Netmask string `json:"netmask"`
	Gateway string `json:"gateway"`
}

type openStackService struct {
	Type    string `json:"type"`
	Address string `json:"address"`
}

func (s Settings) openStackNetwork() openStackNetwork {
	// The readers fail on a null in place of a list.
	network := openStackNetwork{[]openStackLink{}, []openStackSubnet{}, []openStackService{}}
	dns := s.resolver()
	for _, server := range dns.Servers {
		network.Services = append(network.Services, openStackService{"dns", server})
	}
	for _, nic := range s.ConfiguredNICs() {
		network.Links = append(network.Links, openStackLink{nic.name(), nic.name(), "phy", nic.MAC})
		unsent := dns // Cloud-init joins the resolvers of a NIC's subnets, so only the first gets them.
		add := func(family Addressing, familyName string, anyAddress netip.Addr) {
			subnet := openStackSubnet{ID: nic.name() + "-" + familyName, Link: nic.name(), Type: familyName}
			switch prefix, static := family.static(); {
			case static:
				subnet.Address = prefix.Addr().String()
				subnet.Netmask = net.IP(net.CIDRMask(prefix.Bits(), prefix.Addr().BitLen())).String()
				subnet.Services = network.Services
				subnet.Servers, subnet.Search = unsent.Servers, unsent.Search
				unsent = DNS{}
				if family.Gateway != "" {
					subnet.Routes = []openStackRoute{{anyAddress.String(), anyAddress.String(), family.Gateway}}
				}
			case family.Address == dhcp:
				subnet.Type += "_dhcp"
			case family.Address == slaac:
				subnet.Type += "_slaac"
			default:
				return
			}
			network.Networks = append(network.Networks, subnet)
		}
		add(nic.IPv4, "ipv4", netip.IPv4Unspecified())
		add(nic.IPv6, "ipv6", netip.IPv6Unspecified())
	}
	return network
}
