package proxmox

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/attr/shacrypt"
)

func init() {
	register(routes{
		"GET " + vmPath + "/cloudinit":      onGuest(qemu, listCloudInitChanges),
		"GET " + vmPath + "/cloudinit/dump": onGuest(qemu, dumpCloudInit),
		"PUT " + vmPath + "/cloudinit": onGuest(qemu, func(r *request, g *guest) (any, error) {
			return nil, r.withGuestLock(qemu, g.id, lockTimeout, func() error {
				if err := r.checkUnlocked(g); err != nil {
					return err
				}
				return r.rebuildCloudInit(g)
			})
		}),
	})
}

// rebuildCloudInit rebuilds the cloud-init image. The engine does not read the snippets before this point.
func (c *cluster) rebuildCloudInit(g *guest) error {
	if cloudInitKey(g.config) != "" {
		custom := parseProperties(g.config["cicustom"], "")
		for _, part := range custom.keys() {
			switch snippet := c.volume(g.node, custom[part]); {
			case snippet == nil:
				return failf("volume '%s' does not exist", custom[part])
			case snippet.content != "snippets":
				return failf("%s is not in the snippets directory", custom[part])
			}
		}
	}
	g.cloudInitConfig = g.config.clone()
	return nil
}

// listCloudInitChanges compares the configuration with the cloud-init image of a running VM.
func listCloudInitChanges(r *request, g *guest) (any, error) {
	seeded := g.config
	if g.running {
		seeded = g.cloudInitConfig
	}
	all := seeded.clone()
	all.merge(g.config)
	old := r.renderVM(seeded)
	current := r.renderVM(g.config)
	rows := []object{}
	for _, key := range all.keys() {
		setting := slices.Contains(cloudInitKeys, key)
		switch {
		case !setting && !slices.Contains([]string{"name", "net", "ipconfig"}, baseKey(key)):
		case !seeded.has(key):
			rows = append(rows, object{"key": key, "pending": current[key]})
		case !g.config.has(key):
			rows = append(rows, object{"key": key, "delete": 1})
		case setting && seeded[key] != g.config[key]:
			rows = append(rows, object{"key": key, "value": old[key], "pending": current[key]})
		case setting:
			rows = append(rows, object{"key": key, "value": current[key]})
		}
	}
	return rows, nil
}

func dumpCloudInit(r *request, g *guest) (any, error) {
	switch r.params["type"] {
	case "user":
		config := g.config.clone()
		if config.has("cipassword") && !r.hasPrivilege(g.aclPath(), "VM.Config.Cloudinit") {
			config["cipassword"] = hiddenPassword
		}
		return userData(g, config), nil
	case "network":
		return networkData(g), nil
	}
	return "instance-id: " + digestOf(userData(g, g.config), networkData(g)) + "\n", nil
}

var hashedPassword = regexp.MustCompile(`^\$(?:[156]|2[ay])(\$.+){2}`)

// hashPassword hashes cipassword as an update does, unless it is already a hash or the guest runs Windows. A
// create stores the password unchanged.
func hashPassword(config values, password string) string {
	if isWindows(config) || hashedPassword.MatchString(password) {
		return password
	}
	return shacrypt.Hash(password, rand.Text()[:8])
}

func userData(g *guest, config values) string {
	fqdn := cmp.Or(config["name"], "VM"+g.vmid())
	host, domain, _ := strings.Cut(fqdn, ".")
	if domains := config.list("searchdomain"); domain == "" && len(domains) > 0 {
		fqdn += "." + domains[0]
	}
	lines := []string{"#cloud-config", "hostname: " + host, "manage_etc_hosts: true", "fqdn: " + fqdn}
	if config.has("ciuser") {
		lines = append(lines, "user: "+config["ciuser"])
	}
	if config["ciuser"] == "root" {
		lines = append(lines, "disable_root: False")
	}
	if config.has("cipassword") {
		lines = append(lines, "password: "+config["cipassword"])
	}
	if keys := sshKeyLines(config["sshkeys"]); len(keys) > 0 {
		lines = append(lines, "ssh_authorized_keys:\n  - "+strings.Join(keys, "\n  - "))
	}
	lines = append(lines, "chpasswd:", "  expire: False")
	if config["ciuser"] != "root" {
		lines = append(lines, "users:", "  - default")
	}
	if config.flagOr("ciupgrade", true) {
		lines = append(lines, "package_upgrade: true")
	}
	return strings.Join(lines, "\n") + "\n"
}

func networkData(g *guest) string {
	var text strings.Builder
	text.WriteString("version: 1\nconfig:\n")
	for _, key := range g.nicKeys() {
		ip := parseProperties(g.config["ipconfig"+strconv.Itoa(keyIndex(key))], "")
		if len(ip) == 0 {
			continue
		}
		fmt.Fprintf(&text, "    - type: physical\n      name: eth%d\n      mac_address: '%s'\n      subnets:\n",
			keyIndex(key), strings.ToLower(parseNIC(g.config[key])["macaddr"]))
		text.WriteString(subnetData(ip["ip"], ip["gw"], "4") + subnetData(ip["ip6"], ip["gw6"], "6"))
	}
	dns := values{
		"address": cmp.Or(g.config["nameserver"], g.node.dns["dns1"]),
		"search":  cmp.Or(g.config["searchdomain"], g.node.dns["search"]),
	}
	text.WriteString("    - type: nameserver\n")
	for _, key := range dns.keys() {
		fmt.Fprintf(&text, "      %s:\n      - '%s'\n", key, strings.Join(dns.list(key), "'\n      - '"))
	}
	return text.String()
}

func subnetData(address, gateway, family string) string {
	var text string
	switch prefix, err := netip.ParsePrefix(address); {
	case address == "dhcp":
		return "      - type: dhcp" + family + "\n"
	case address == "auto":
		return "      - type: ipv6_slaac\n"
	case err != nil:
		return ""
	case family == "6":
		text = fmt.Sprintf("      - type: static6\n        address: '%s'\n", address)
	default:
		netmask := net.IP(net.CIDRMask(prefix.Bits(), 32))
		text = fmt.Sprintf("      - type: static\n        address: '%s'\n        netmask: '%s'\n",
			prefix.Addr(), netmask)
	}
	if gateway != "" {
		text += "        gateway: '" + gateway + "'\n"
	}
	return text
}
