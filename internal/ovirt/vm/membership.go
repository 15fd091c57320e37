package vm

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// This file serves the attributes that are a set of names or ids: tags,
// affinity labels, graphics consoles and host devices.

const (
	opListConsoles    = "ListVmGraphicsConsoles"
	opListHostDevices = "ListVmHostDevices"
)

// memberCall adds one member to a VM, or removes it.
type memberCall func(ctx context.Context, vmID, member string) error

// changeMembers adds before it removes, so that a VM keeps its display while one protocol replaces another.
func (m *Machine) changeMembers(ctx context.Context, have, want []string, add, remove memberCall) error {
	each := func(members, except []string, call memberCall) error {
		for _, member := range members {
			if slices.Contains(except, member) {
				continue
			}
			if err := call(ctx, m.id, member); err != nil {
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
	return m.changeMembers(ctx, m.have.Settings.Strings("tag_ids"), tfvalue.AsStrings(ids), m.client.TagVM, m.client.UntagVM)
}

func (m *Machine) changeLabels(ctx context.Context, ids tftypes.Value) error {
	return m.changeMembers(ctx, m.have.Settings.Strings("affinity_label_ids"), tfvalue.AsStrings(ids), m.client.LabelVM, m.client.UnlabelVM)
}

func (m *Machine) changeConsoles(ctx context.Context, protocols tftypes.Value) error {
	return m.changeDevices(ctx, protocols, "protocol", opListConsoles, "AddVmGraphicsConsole", "RemoveVmGraphicsConsole")
}

// withoutPlaceholders drops the host devices that the engine added itself,
// because they share an IOMMU group with a wanted one.
func withoutPlaceholders(devices []wire.Object) []wire.Object {
	return slices.DeleteFunc(devices, func(device wire.Object) bool { return device.Bool("placeholder") })
}

func readHostDevices(doc wire.Object, typ tftypes.Type) tftypes.Value {
	return texts(typ, column(withoutPlaceholders(doc.Objects("host_devices.host_device")), "name"))
}

func (m *Machine) changeHostDevices(ctx context.Context, names tftypes.Value) error {
	return m.changeDevices(ctx, names, "name", opListHostDevices, "AddVmHostDevice", "RemoveVmHostDevice")
}

// changeDevices serves a collection whose items are added by one member and removed by id.
func (m *Machine) changeDevices(ctx context.Context, want tftypes.Value, member, listOp, addOp, removeOp string) error {
	list := engine.Call{Op: listOp, Args: []string{m.id}}
	devices, err := m.client.List(ctx, list)
	if err != nil {
		return err
	}
	devices = withoutPlaceholders(devices)
	add := func(ctx context.Context, vmID, value string) error {
		_, err := m.client.Post(ctx, engine.Call{Op: addOp, Args: []string{vmID}, Body: wire.Object{member: value}}, m.client.Finding(list, member, value))
		return err
	}
	ids := readPairs(devices, member, "id")
	remove := func(ctx context.Context, vmID, value string) error {
		return m.client.Delete(ctx, engine.Call{Op: removeOp, Args: []string{vmID, tfvalue.AsString(ids[value])}})
	}
	return m.changeMembers(ctx, column(devices, member), tfvalue.AsStrings(want), add, remove)
}
