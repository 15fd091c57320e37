package vm

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/cloudinit"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/property"
)

// isoSettings returns the inputs of a VM's cloud-init ISO. They are the keys that the engine's own
// drive is made from, and the secrets that only the plan has.
func isoSettings(vm *driver.Guest, desired driver.Desired) cloudinit.Settings {
	return cloudinit.Settings{
		Format:   isoFormat(vm),
		Windows:  isWindows(vm),
		Template: desired.Values.Bool("template"),
		Name:     cmp.Or(vm.Settings["name"], fmt.Sprintf("VM%d", vm.ID)),
		Account:  cloudinit.Account{Name: vm.Settings["ciuser"], Password: secret(desired, passwordPath), Keys: sshKeys(vm)},
		Upgrade:  !vm.Has("ciupgrade") || vm.Is("ciupgrade"),
		NICs:     cloudInitNICs(vm),
		DNS: cloudinit.DNS{
			Servers: property.SplitList(vm.Settings["nameserver"]),
			Search:  property.SplitList(vm.Settings["searchdomain"]),
		},
		UserData:    secret(desired, "initialization.user_data"),
		VendorData:  secret(desired, "initialization.vendor_data"),
		NetworkData: secret(desired, "initialization.network_data"),
	}
}

// isoFormat chooses the format as the engine does for its own drive.
func isoFormat(vm *driver.Guest) cloudinit.Format {
	switch {
	case vm.Has("citype"):
		return cloudinit.Format(vm.Settings["citype"])
	case isWindows(vm):
		return cloudinit.ConfigDrive
	}
	return cloudinit.NoCloud
}

func cloudInitNICs(vm *driver.Guest) []cloudinit.NIC {
	var nics []cloudinit.NIC
	for _, slot := range vm.Keys(driver.IsNIC) {
		_, index := driver.SplitKey(slot)
		addressing := vm.Props("ipconfig" + strconv.Itoa(index))
		nics = append(nics, cloudinit.NIC{
			Index: index,
			MAC:   strings.ToLower(vm.Text(slot, "macaddr")),
			IPv4:  cloudinit.Addressing{Address: addressing["ip"], Gateway: addressing["gw"]},
			IPv6:  cloudinit.Addressing{Address: addressing["ip6"], Gateway: addressing["gw6"]},
		})
	}
	return nics
}

// addNodeDNS gives a guest with a static address the node's resolvers. It reads them from what the engine
// would put on its own drive, because the node's settings need more privilege than the VM's.
func addNodeDNS(ctx context.Context, m *driver.Machine, settings *cloudinit.Settings) {
	if !settings.NeedsNodeDNS() {
		return
	}
	dump, err := dumpCloudInit(ctx, m, "network")
	settings.NodeDNS = cloudinit.ParseDNS(dump)
	if len(settings.DNS.Servers) > 0 || len(settings.NodeDNS.Servers) > 0 {
		return
	}
	cause := fmt.Sprintf("node %q has none", m.Node)
	if err != nil {
		cause = fmt.Sprintf("those of node %q could not be read: %v", m.Node, err)
	}
	generic.Warn(ctx, m.Name+" has a static address and no name server",
		fmt.Sprintf("Set initialization.dns.servers. They are not declared, and %s.", cause))
}
