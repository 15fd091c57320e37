package vm

import (
	"github.com/virtform/virtform/internal/attr/mac"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// reportedDevices returns the interfaces that the guest agent reports. It returns none for a stopped VM,
// although the engine still lists them after a shutdown.
func reportedDevices(vm wire.Object) []*api.ReportedDevice {
	if powerOf(statusOf(vm)) == powerStopped {
		return nil
	}
	return rest.DecodeAll[*api.ReportedDevice](vm.Objects("reported_devices.reported_device"))
}

// assignAddresses sets each NIC's IP addresses from the reported interfaces with the same MAC address.
func assignAddresses(nics []NIC, reported []*api.ReportedDevice) {
	for i := range nics {
		var addresses []string
		for _, device := range reported {
			if mac.Same(device.GetMac().GetAddress(), nics[i].MAC) {
				addresses = append(addresses, engine.DeviceAddresses(device)...)
			}
		}
		nics[i].Addresses = guest.UsableAddresses(addresses)
	}
}

// addressesOf returns the addresses at which the guest can be reached.
func addressesOf(nics []NIC, reported []*api.ReportedDevice) []string {
	var macs []string
	for _, n := range nics {
		if !n.Deleted {
			macs = append(macs, n.MAC)
		}
	}
	interfaces := make([]guest.Interface, len(reported))
	for i, device := range reported {
		interfaces[i] = guest.Interface{
			Name:      device.GetName(),
			MAC:       device.GetMac().GetAddress(),
			Addresses: engine.DeviceAddresses(device),
		}
	}
	return guest.ReachableAddresses(macs, interfaces)
}
