package vmpart

import (
	"context"
	"fmt"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// addressStore reads a guest's interfaces once one of them has a usable address.
type addressStore struct{ partStore }

func (s addressStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	var interfaces []wire.Object
	err := wait.Until(ctx, "VM "+vmID(req)+" to report an address", func(ctx context.Context) (bool, error) {
		vm, err := s.client.VM(ctx, vmID(req), nil)
		if err != nil {
			return false, err
		}
		// What the guest reported outlasts a shutdown. Another resource may be about to start it.
		if vm.String("status") == engine.VMDown {
			return false, wait.NotYet("it is down; make this data source depend on what starts it")
		}
		devices, err := s.client.ReportedDevices(ctx, vmID(req))
		if interfaces = usableInterfaces(devices); err == nil && len(interfaces) == 0 {
			err = wait.NotYet("the guest needs a network and a running QEMU guest agent")
		}
		return true, err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the guest's addresses: %w", err)
	}
	return wire.Object{"interfaces": interfaces}, nil
}

func usableInterfaces(devices []wire.Object) []wire.Object {
	var interfaces []wire.Object
	for _, device := range devices {
		v4, v6 := []string{}, []string{}
		for _, address := range guest.UsableAddresses(engine.ReportedAddresses(device)) {
			if strings.Contains(address, ":") {
				v6 = append(v6, address)
			} else {
				v4 = append(v4, address)
			}
		}
		if len(v4)+len(v6) > 0 {
			interfaces = append(interfaces, wire.Object{"name": device.String("name"), "ipv4_addresses": v4, "ipv6_addresses": v6})
		}
	}
	return interfaces
}

// vmLookupStore adds a running guest's addresses to a VM that was looked up, and hides its marks.
type vmLookupStore struct{ partStore }

func (s vmLookupStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	vm, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	engine.TakeMarks(vm)
	var devices []wire.Object
	if vm.String("status") != engine.VMDown {
		devices, err = s.client.ReportedDevices(ctx, vm.String("id"))
	}
	var reported []string
	for _, device := range devices {
		reported = append(reported, engine.ReportedAddresses(device)...)
	}
	addresses := append([]string{}, guest.UsableAddresses(reported)...)
	if vm.Set("ip_addresses", addresses); len(addresses) > 0 {
		vm.Set("ip_address", addresses[0])
	}
	return vm, err
}

func (s vmLookupStore) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	vms, err := s.Store.List(ctx, req)
	for _, vm := range vms {
		engine.TakeMarks(vm)
	}
	return vms, err
}
