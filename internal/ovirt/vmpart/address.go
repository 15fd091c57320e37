package vmpart

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// addressStore reads a guest's interfaces once one of them has a usable address.
type addressStore struct{ partStore }

func (s addressStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	var interfaces []wire.Object
	err := wait.Until(ctx, "VM "+vmID(req)+" to report an address", func(ctx context.Context) (bool, error) {
		vm, err := s.client.GetVM(ctx, vmID(req))
		if err != nil {
			return false, err
		}
		// A stopped VM's addresses are stale. Keep waiting, because another resource may be about to start it.
		if vm.GetStatus() == api.VmStatusDown {
			return false, wait.NotYet("it is down; make this data source depend on what starts it")
		}
		devices, err := s.client.ListReportedDevices(ctx, vmID(req))
		interfaces = usableInterfaces(devices)
		if err == nil && len(interfaces) == 0 {
			err = wait.NotYet("the guest needs a network and a running QEMU guest agent")
		}
		return true, err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the guest's addresses: %w", err)
	}
	return wire.Object{"interfaces": interfaces}, nil
}

func usableInterfaces(devices []*api.ReportedDevice) []wire.Object {
	var interfaces []wire.Object
	for _, device := range devices {
		v4, v6 := []string{}, []string{}
		for _, address := range guest.UsableAddresses(engine.DeviceAddresses(device)) {
			if strings.Contains(address, ":") {
				v6 = append(v6, address)
			} else {
				v4 = append(v4, address)
			}
		}
		if len(v4)+len(v6) > 0 {
			interfaces = append(interfaces, wire.Object{
				"name": device.GetName(), "ipv4_addresses": v4, "ipv6_addresses": v6,
			})
		}
	}
	return interfaces
}

// vmLookupStore serves the VM data sources. It adds a running guest's addresses, and removes the marks
// from the comment.
type vmLookupStore struct{ partStore }

func (s vmLookupStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	vm, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	engine.TakeMarks(vm)
	var devices []*api.ReportedDevice
	if api.VmStatus(vm.String("status")) != api.VmStatusDown {
		devices, err = s.client.ListReportedDevices(ctx, vm.String("id"))
	}
	var reported []string
	for _, device := range devices {
		reported = append(reported, engine.DeviceAddresses(device)...)
	}
	setAddresses(vm, reported)
	return vm, err
}

func setAddresses(vm wire.Object, reported []string) {
	addresses := append([]string{}, guest.UsableAddresses(reported)...)
	vm.Set("ip_addresses", addresses)
	if len(addresses) > 0 {
		vm.Set("ip_address", addresses[0])
	}
}

func (s vmLookupStore) List(ctx context.Context, req *generic.Request) (vms []wire.Object, err error) {
	var links []string
	withAddresses := req.Values.Bool("with_addresses")
	if withAddresses {
		links = append(links, "reported_devices", "nics")
	}
	withTags := req.Values.Bool("with_tags") || len(req.Values.Strings("tags")) > 0
	if withTags {
		links = append(links, "tags")
	}
	if len(links) == 0 {
		vms, err = s.Store.List(ctx, req)
	} else {
		vms, err = s.client.ListFollowing(ctx, req, links...)
	}
	for _, vm := range vms {
		engine.TakeMarks(vm)
		if withAddresses {
			setAddresses(vm, listedAddresses(vm))
		}
		if withTags {
			vm.Set("tag_names", engine.TagNames(vm))
		}
	}
	return vms, err
}

// listedAddresses returns the addresses of the own NICs of a VM that was listed with its NICs and reported
// devices. Those of a stopped VM are stale.
func listedAddresses(vm wire.Object) []string {
	if api.VmStatus(vm.String("status")) == api.VmStatusDown {
		return nil
	}
	nics := vm.Objects("nics.nic")
	slices.SortFunc(nics, func(a, b wire.Object) int { return strings.Compare(a.String("name"), b.String("name")) })
	var macs []string
	for _, nic := range nics {
		macs = append(macs, nic.String("mac.address"))
	}
	var interfaces []guest.Interface
	for _, device := range vm.Objects("reported_devices.reported_device") {
		reported := guest.Interface{Name: device.String("name"), MAC: device.String("mac.address")}
		for _, ip := range device.Objects("ips.ip") {
			reported.Addresses = append(reported.Addresses, ip.String("address"))
		}
		interfaces = append(interfaces, reported)
	}
	return guest.ReachableAddresses(macs, interfaces)
}
