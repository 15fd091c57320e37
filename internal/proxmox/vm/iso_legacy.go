package vm

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/cloudinit"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/property"
)

// The first release named its images by another fingerprint. Such an image stays until one of its
// inputs is edited, since a new name would make the guest run its first-boot set-up again.

func legacyFingerprint(vm *driver.Guest, values tfvalue.Object) string {
	var keys []string
	encoded, _ := url.PathUnescape(vm.Settings["sshkeys"])
	for line := range strings.Lines(encoded) {
		if key := strings.TrimSpace(line); key != "" {
			keys = append(keys, key)
		}
	}
	inputs := []string{vm.Settings["name"], vm.Settings["ciuser"], strings.Join(keys, "\n"), vm.Settings["ciupgrade"]}
	inputs = append(inputs, plainTexts(values)...)
	if !hasSecret(values.Object("initialization"), "network_data") {
		inputs = append(inputs, fmt.Sprint(legacyNetwork(vm)))
	}
	return digest(5, inputs...)
}

// legacyEntry and legacySubnet are hashed as fmt prints them, so their fields must keep their order.
type legacyEntry struct {
	kind, name, mac string
	subnets         []legacySubnet
	servers, search []string
}

type legacySubnet struct{ kind, address, gateway string }

func legacyNetwork(vm *driver.Guest) []legacyEntry {
	var entries []legacyEntry
	add := func(nic cloudinit.NIC, subnets []legacySubnet) {
		name := "eth" + strconv.Itoa(nic.Index)
		entries = append(entries, legacyEntry{kind: "physical", name: name, mac: nic.MAC, subnets: subnets})
	}
	nics := cloudInitNICs(vm)
	for _, nic := range nics {
		subnets := append(legacySubnets(nic.IPv4, "static", "dhcp4"), legacySubnets(nic.IPv6, "static6", "dhcp6")...)
		if subnets != nil {
			add(nic, subnets)
		}
	}
	servers := property.SplitList(vm.Settings["nameserver"])
	search := property.SplitList(vm.Settings["searchdomain"])
	if len(servers)+len(search) == 0 {
		return entries
	}
	if entries == nil && len(nics) > 0 {
		add(nics[0], []legacySubnet{{kind: "dhcp4"}})
	}
	return append(entries, legacyEntry{kind: "nameserver", servers: servers, search: search})
}

func legacySubnets(family cloudinit.Addressing, static, dhcp string) []legacySubnet {
	switch {
	case strings.Contains(family.Address, "/"):
		return []legacySubnet{{static, family.Address, family.Gateway}}
	case family.Address == "dhcp":
		return []legacySubnet{{kind: dhcp}}
	case family.Address == "auto":
		return []legacySubnet{{kind: "ipv6_slaac"}}
	}
	return nil
}

// formatEdited reports whether the configuration asks for another format than the last apply did.
// A legacy name does not tell the format, and a change that someone made by hand does not count.
func formatEdited(cs *driver.ChangeSet) bool {
	after, applied := cs.After(), cs.Applied()
	edited := cs.Changes("citype") || cs.Changes("ostype")
	return edited && (isoFormat(after) != isoFormat(applied) || after.Settings["citype"] != applied.Settings["citype"])
}
