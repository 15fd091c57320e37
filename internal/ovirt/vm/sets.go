package vm

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// This file handles the attributes that are sets of names or ids: tags, affinity labels, graphics consoles and
// host devices.

// itemCall adds one item of a set to a VM, or removes it.
type itemCall func(ctx context.Context, vmID, field string) error

// changeSet makes a set match the wanted items. It adds before it removes, so that a VM keeps its display
// while one protocol replaces another.
func (m *Machine) changeSet(ctx context.Context, have, want []string, add, remove itemCall) error {
	each := func(members, except []string, call itemCall) error {
		for _, field := range members {
			if slices.Contains(except, field) {
				continue
			}
			if err := call(ctx, m.id, field); err != nil {
				return err
			}
		}
		return nil
	}
	if err := each(want, have, add); err != nil {
		return err
	}
	return each(have, want, remove)
}

func (m *Machine) changeTags(ctx context.Context, ids tftypes.Value) error {
	have := m.have.Settings.Strings("tag_ids")
	return m.changeSet(ctx, have, tfvalue.AsStrings(ids), m.client.TagVM, m.client.UntagVM)
}

func (m *Machine) changeLabels(ctx context.Context, ids tftypes.Value) error {
	have := m.have.Settings.Strings("affinity_label_ids")
	return m.changeSet(ctx, have, tfvalue.AsStrings(ids), m.client.LabelVM, m.client.UnlabelVM)
}

func (m *Machine) changeConsoles(ctx context.Context, protocols tftypes.Value) error {
	list := api.ListVmGraphicsConsoles(m.id)
	consoles, err := engine.List(ctx, m.client, list)
	if err != nil {
		return err
	}
	ids := map[string]string{}
	for _, console := range consoles {
		ids[string(console.GetProtocol())] = console.GetID()
	}
	add := func(ctx context.Context, vmID, name string) error {
		protocol := api.GraphicsType(name)
		request := api.AddVmGraphicsConsole(vmID, &api.GraphicsConsole{Protocol: new(protocol)})
		added := func(console *api.GraphicsConsole) bool { return console.GetProtocol() == protocol }
		_, err := engine.Post(ctx, m.client, request, engine.LookupInList(m.client, list, added))
		return err
	}
	remove := func(ctx context.Context, vmID, name string) error {
		return engine.Delete(ctx, m.client, api.RemoveVmGraphicsConsole(vmID, ids[name]))
	}
	return m.changeSet(ctx, slices.Sorted(maps.Keys(ids)), tfvalue.AsStrings(protocols), add, remove)
}

func readHostDevices(doc wire.Object, typ tftypes.Type) tftypes.Value {
	devices := rest.DecodeAll[*api.HostDevice](doc.Objects("host_devices.host_device"))
	return stringCollection(typ, slices.Sorted(maps.Keys(hostDeviceIDs(devices))))
}

func (m *Machine) changeHostDevices(ctx context.Context, names tftypes.Value) error {
	list := api.ListVmHostDevices(m.id)
	devices, err := engine.List(ctx, m.client, list)
	if err != nil {
		return err
	}
	ids := hostDeviceIDs(devices)
	add := func(ctx context.Context, vmID, name string) error {
		request := api.AddVmHostDevice(vmID, &api.HostDevice{Name: new(name)})
		added := func(device *api.HostDevice) bool { return device.GetName() == name }
		_, err := engine.Post(ctx, m.client, request, engine.LookupInList(m.client, list, added))
		return err
	}
	remove := func(ctx context.Context, vmID, name string) error {
		return engine.Delete(ctx, m.client, api.RemoveVmHostDevice(vmID, ids[name]))
	}
	return m.changeSet(ctx, slices.Sorted(maps.Keys(ids)), tfvalue.AsStrings(names), add, remove)
}

// hostDeviceIDs returns the ids of host devices by name. It skips placeholders, which the engine adds for the
// other devices in the IOMMU group of a wanted one.
func hostDeviceIDs(devices []*api.HostDevice) map[string]string {
	ids := map[string]string{}
	for _, device := range devices {
		if !device.GetPlaceholder() {
			ids[device.GetName()] = device.GetID()
		}
	}
	return ids
}
