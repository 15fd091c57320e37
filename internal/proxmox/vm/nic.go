package vm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

var nicBlock = driver.Block{
	Slot: driver.Indexed("net"), SlotAttribute: "interface", EnabledAttribute: "enabled", Exclusive: true,
}

// macAddresses lists the MAC addresses of the VM's NICs, in slot order.
func macAddresses(g *driver.Guest) []string {
	var addresses []string
	for _, slot := range g.Keys(driver.IsNIC) {
		addresses = append(addresses, strings.ToUpper(g.Text(slot, "macaddr")))
	}
	return addresses
}

// completeMACAddresses ignores a configured mac_addresses, because that attribute is only an output.
func completeMACAddresses(p *driver.Plan) {
	if p.Config.Known("mac_addresses") && p.Config["mac_addresses"].IsFullyKnown() && p.Prior.Known("mac_addresses") {
		p.Values["mac_addresses"] = p.Prior["mac_addresses"]
	}
}

func diffNICs(cs *driver.ChangeSet) {
	blocks := cs.Values.Objects("network_device")
	cs.AddressesChange = cs.AddressesChange || !cs.Values["network_device"].IsFullyKnown()
	for _, edit := range cs.Edits() {
		if !driver.IsNIC(cs.Current, edit.Key) {
			continue
		}
		cs.AddressesChange = true
		if edit.Remove && !slices.Contains(cs.PrivateState.Declared, edit.Key) {
			edit.Warn(fmt.Sprintf("%s loses the undeclared network device %s", cs.Name, edit.Key),
				"It was added by hand. To keep it, declare it, or set keep_unmanaged_devices = true.")
		}
	}
	var shifts []string
	for i, block := range blocks {
		if slot := nicBlock.Key(i, block); cs.Changes(slot) && isPositional(cs, i) {
			if from := formerSlot(cs, block, slot); from != "" {
				shifts = append(shifts, from+" to "+slot)
			}
		}
	}
	if len(shifts) > 0 {
		cs.Notice(fmt.Sprintf("%s has network devices that shift: %s", cs.Name, strings.Join(shifts, ", ")),
			"Without network_device.interface, a block's slot is its position. "+
				"These settings move to another device, with its MAC address "+
				`and its name in the guest. To keep each where it is, set interface in its block, as in interface = "net1".`)
	}
}

func isPositional(cs *driver.ChangeSet, position int) bool {
	written := cs.Config.Objects("network_device")
	return position < len(written) && written[position].Null("interface")
}

// formerSlot returns the slot that had a block's settings before and is now changing, or "".
func formerSlot(cs *driver.ChangeSet, block tfvalue.Object, slot string) string {
	for i, prior := range cs.Prior.Objects("network_device") {
		from := nicBlock.Key(i, prior)
		differs := func(name string) bool { return !tfvalue.Equal(block[name], prior[name]) }
		same := !slices.ContainsFunc([]string{"bridge", "vlan_id", "model"}, differs)
		if from != slot && same && cs.Changes(from) {
			return from
		}
	}
	return ""
}
