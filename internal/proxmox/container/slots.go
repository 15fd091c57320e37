package container

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

// slotAttribute is the attribute that holds a block's slot. If it is omitted, the block is matched to a device
// by its name or path, so that removing or reordering blocks does not move any device.
const slotAttribute = "interface"

// deviceNaming says which attribute of a block, and which field of its key, identifies a device.
type deviceNaming struct {
	block, attribute, family, member string
	rule                             driver.Block
	// takesOver is true if a clone's block configures the inherited device at its position, whatever its name.
	takesOver bool
}

var deviceNamings = []deviceNaming{
	{block: "mount_point", attribute: "path", family: "mp", member: "mp", rule: mountBlock},
	{block: "network_interface", attribute: "name", family: "net", member: "name", rule: nicBlock, takesOver: true},
}

// bindPlan implements [driver.Layout.Bind].
func bindPlan(p *driver.Plan) tfvalue.Object {
	b := binder{
		ChangeSet:      &driver.ChangeSet{Desired: p.Desired, Current: p.Current},
		devicesUnknown: p.Prior == nil && driver.IsCopy(p.Config),
		needsSlot:      tfvalue.Null,
	}
	return b.bind(p.Config)
}

// bindClone binds the slots that the plan of a clone had to leave unknown.
func bindClone(current *driver.Guest, desired driver.Desired) tfvalue.Object {
	b := binder{ChangeSet: &driver.ChangeSet{Desired: desired, Current: current}, needsSlot: tfvalue.Unknown}
	return b.bind(desired.Values)
}

// binder chooses the slots that a configuration omits.
type binder struct {
	*driver.ChangeSet
	// devicesUnknown is true if the container's devices are not known yet.
	devicesUnknown bool
	// needsSlot reports whether a slot is still to be chosen.
	needsSlot func(tftypes.Value) bool
}

func (b binder) bind(values tfvalue.Object) tfvalue.Object {
	values = maps.Clone(values)
	for _, n := range deviceNamings {
		driver.EditList(values, n.block, func(blocks []tfvalue.Object) { b.bindDevices(n, blocks) })
	}
	driver.EditList(values, "initialization", func(initialization []tfvalue.Object) {
		driver.EditList(initialization[0], "ip_config", func(blocks []tfvalue.Object) {
			for i, block := range blocks {
				block[slotAttribute] = b.nicAt(values["network_interface"], i)
			}
		})
	})
	return values
}

// bindDevices assigns a slot to each block that has none. It first tries the slot of the device with the same
// name. It then tries the slot of the prior block at the same position, which handles a rename, and finally a
// free slot.
func (b binder) bindDevices(n deviceNaming, blocks []tfvalue.Object) {
	unsure := b.devicesUnknown || slices.ContainsFunc(blocks, func(block tfvalue.Object) bool {
		return block.Unknown(n.attribute) || block.Unknown(slotAttribute) && !b.needsSlot(block[slotAttribute])
	})
	taken := func(slot string) bool {
		return slices.ContainsFunc(blocks, func(block tfvalue.Object) bool { return block.String(slotAttribute) == slot })
	}
	assign := func(candidates func(position int) []string) {
		for i, block := range blocks {
			if !b.needsSlot(block[slotAttribute]) {
				continue
			}
			if free := slices.DeleteFunc(candidates(i), taken); len(free) > 0 {
				block[slotAttribute] = tfvalue.String(free[0])
			}
		}
	}
	assign(func(i int) []string { return b.named(n, blocks[i].String(n.attribute)) })
	if !unsure {
		assign(func(i int) []string { return b.inPlace(n, i) })
		assign(func(int) []string { return b.free(n, len(blocks)) })
	}
	for _, block := range blocks {
		if b.needsSlot(block[slotAttribute]) {
			block[slotAttribute] = tfvalue.UnknownOf(tftypes.String)
		}
	}
}

// named lists the slots whose device has the name. The last apply comes first,
// since someone may have renamed the device since.
func (b binder) named(n deviceNaming, name string) []string {
	hasName := func(g *driver.Guest, key string) bool {
		return driver.Family(key) == n.family && absolute(g.Text(key, n.member)) == absolute(name)
	}
	applied := b.Applied().Keys(hasName)
	applied = slices.DeleteFunc(applied, b.isUndeclared)
	slots := slices.Concat(applied, b.Current.Keys(hasName), b.Current.Live().Keys(hasName))
	for i, prior := range b.Prior.Objects(n.block) {
		if prior.String(n.attribute) == name {
			slots = append(slots, n.rule.Key(i, prior))
		}
	}
	return slots
}

func (b binder) isUndeclared(slot string) bool {
	return !slices.Contains(b.PrivateState.Declared, slot)
}

func (b binder) inPlace(n deviceNaming, position int) []string {
	if priors := b.Prior.Objects(n.block); position < len(priors) {
		return slices.DeleteFunc([]string{n.rule.Key(position, priors[position])}, b.isUndeclared)
	}
	if slot := n.rule.Slot(position); b.Prior == nil && n.takesOver {
		return []string{slot}
	}
	return nil
}

// free returns the first count slots that are unused now and were not declared at the last apply.
func (b binder) free(n deviceNaming, count int) []string {
	var slots []string
	for i := 0; len(slots) < count; i++ {
		if slot := n.rule.Slot(i); !b.Current.Has(slot) && !b.Current.Live().Has(slot) && b.isUndeclared(slot) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// nicAt returns the slot of the declared NIC at a position. If no NICs are declared, it counts the existing
// ones.
func (b binder) nicAt(declared tftypes.Value, position int) tftypes.Value {
	blocks := tfvalue.AsObjects(declared)
	var slots []string
	for _, block := range blocks {
		slots = append(slots, block.String(slotAttribute))
	}
	if position < len(slots) && slots[position] != "" {
		return tfvalue.String(slots[position])
	}
	if b.devicesUnknown || tfvalue.Unknown(declared) || slices.Contains(slots, "") {
		return tfvalue.UnknownOf(tftypes.String)
	}
	if len(blocks) == 0 {
		slots = b.Current.Keys(driver.IsNIC)
	}
	for i := 0; len(slots) <= position; i++ {
		if slot := nicBlock.Slot(i); !slices.Contains(slots, slot) {
			slots = append(slots, slot)
		}
	}
	return tfvalue.String(slots[position])
}
