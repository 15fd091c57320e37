package vm

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// staticAddresses lists the addresses that initialization_nic blocks give the guest.
func staticAddresses(blocks tftypes.Value) []string {
	var addresses []string
	for _, nic := range guestNICs(blocks) {
		for _, family := range []addressing{nic.ipv4, nic.ipv6} {
			if family.protocol == "static" {
				addresses = append(addresses, family.address)
			}
		}
	}
	return guest.UsableAddresses(addresses)
}

// hasStaticAddress reports whether ip_address is one that the initialization_nic blocks give the guest.
func hasStaticAddress(values tfvalue.Object) bool {
	return slices.Contains(staticAddresses(values["initialization_nic"]), values.String("ip_address"))
}

// inheritedAddressNotice warns that a new VM gets the static addresses in the initialization of its
// template or snapshot, which another VM probably has too.
func inheritedAddressNotice(origin wire.Object, want Desired) notices {
	const attribute = "initialization_nic"
	addresses := staticAddresses(readGuestNICs(origin, fields().Get(attribute).Type))
	if len(addresses) == 0 || !tfvalue.Empty(want.Settings[attribute]) {
		return nil
	}
	slices.Sort(addresses)
	return want.notice("inherits the static address "+strings.Join(addresses, ", "),
		"It comes with the initialization of the VM's template or snapshot, so another VM may have it too. "+
			"Write an initialization_nic block to give this VM an address of its own, or DHCP.")
}
