package driver

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
)

// scope is the guest or device whose attributes are being compared.
type scope struct {
	slot, label string
	// base is what the planned values are compared with. It is nil for a guest or
	// device that does not exist yet, all of whose values are written.
	base *Guest
}

// compare adds the edits that set the planned values on the engine.
func (d *Draft) compare(attributes []attribute, in scope, planned, prior tfvalue.Object) {
	for i := range attributes {
		a := &attributes[i]
		v := planned[a.Name]
		switch {
		case a.written(in.slot):
			d.compareLeaf(a, in, v)
		case a.Nesting == attr.Leaf, a.Mode == attr.Computed:
		case a.undetermined(v):
			d.noteUnknownBlocks(a, join(in.label, a.Name))
		case a.rule.slotted():
			d.compareDevices(a, in, a.Objects(v), a.Objects(prior[a.Name]))
		default:
			d.compareGroup(a, in, a.blockAt(a.Objects(v), ""), a.blockAt(a.Objects(prior[a.Name]), ""))
		}
	}
}

// undetermined reports whether the set of blocks is unknown at plan time.
func (a *attribute) undetermined(v tftypes.Value) bool {
	return tfvalue.Unknown(v) || slices.ContainsFunc(a.Objects(v), func(block tfvalue.Object) bool {
		return block == nil || block.Unknown(a.rule.SlotAttribute) || block.Unknown(a.rule.Switch)
	})
}

// noteUnknownBlocks announces the possible effects of a set of blocks that is unknown at plan time.
func (d *Draft) noteUnknownBlocks(a *attribute, label string) {
	d.MayRestart(label)
	d.unknownBlocks[a.path] = label
	if !a.rule.slotted() {
		return
	}
	for _, slot := range d.Have.Keys(a.rule.holds) {
		holdsVolume := d.Have.volumeIn(slot) != ""
		if holdsVolume || IsNIC(d.Have, slot) && !a.rule.Part {
			d.May(effect.Detach, label)
		}
		if holdsVolume {
			d.May(effect.Migrate, label)
		}
	}
}

func (d *Draft) compareLeaf(a *attribute, in scope, v tftypes.Value) {
	key, label := a.keyIn(in.slot), join(in.label, a.Name)
	if in.base == nil {
		if !tfvalue.Known(v) || !v.IsFullyKnown() {
			v = a.Default
		}
		if text := a.encode(v); text != "" && !d.Support.Omits(a.Field, v) {
			d.Edit(key).Put(label, a.member, text)
		}
		return
	}
	switch live := d.Have.Live(); {
	case tfvalue.Null(v), d.Support.Omits(a.Field, v):
	case !v.IsFullyKnown():
		edit := d.Edit(key)
		edit.unknown = merged(edit.unknown, Props{a.member: label})
	case a.same(v, a.read(in.base, in.slot, v)):
	case a.same(v, a.read(live, in.slot, v)):
		// Sending the running value's exact text lets the engine see that nothing changes.
		d.Edit(key).Put(label, a.member, live.Text(key, a.member))
	default:
		d.Edit(key).Put(label, a.member, a.encode(v))
	}
}

func (d *Draft) compareGroup(a *attribute, in scope, planned, prior tfvalue.Object) {
	in.label = join(in.label, a.Name)
	switch {
	case planned != nil:
		d.compare(a.children, in, planned, prior)
	case prior != nil && a.rule.Clears && d.Record.Confirmed && in.base != nil:
		d.clear(a, in)
	}
}

func (d *Draft) clear(a *attribute, in scope) {
	leaves(a.children, func(leaf *attribute) {
		if key := leaf.keyIn(in.slot); d.Have.Text(key, leaf.member) != "" {
			d.Edit(key).Put(in.label, leaf.member, "")
		}
	})
	slottedBlocks(a.children, func(block *attribute) {
		for _, slot := range d.Have.Keys(block.rule.holds) {
			d.Remove(slot, block.label(slot))
		}
	})
}

func (d *Draft) compareDevices(a *attribute, parent scope, blocks, priors []tfvalue.Object) {
	var slots []string
	for i, block := range blocks {
		slot := a.rule.Key(i, block)
		slots = append(slots, slot)
		if a.rule.Switch == "" || block.Bool(a.rule.Switch) {
			d.compare(a.children, d.deviceScope(a, parent, slot), block, a.blockAt(priors, slot))
		} else if a.rule.holds(d.Have, slot) {
			d.Remove(slot, a.label(slot))
		}
	}
	for _, slot := range d.leaving(a, priors, len(blocks) > 0) {
		switch {
		case slices.Contains(slots, slot):
		case a.rule.Part:
			d.clear(a, scope{slot: slot, label: a.label(slot)})
		default:
			d.Remove(slot, a.label(slot))
		}
	}
	for i, prior := range priors {
		if slot := a.rule.Key(i, prior); !slices.Contains(slots, slot) && a.rule.holds(d.Have, slot) {
			d.dropped = append(d.dropped, dropped{a, slot})
		}
	}
}

// deviceScope returns the scope of the device in a slot. If the device is missing, it also adds the edit that
// creates it or cancels its queued removal.
func (d *Draft) deviceScope(a *attribute, parent scope, slot string) scope {
	in := scope{slot: slot, label: a.label(slot), base: parent.base}
	if a.rule.Setting {
		return in
	}
	edit := d.Edit(slot)
	edit.device = true
	switch {
	case a.rule.holds(d.Have, slot):
	case a.rule.holds(d.Have.Live(), slot):
		in.base = d.Have.Live()
		edit.serve(in.label)
	default:
		in.base = nil
		edit.serve(in.label).Made = func(g *Guest) bool { return a.rule.holds(g, slot) }
	}
	return in
}

// leaving lists the slots whose device is removed unless a planned block declares it. These are the devices
// that were declared before, and devices added by hand when others of their kind are declared.
func (d *Draft) leaving(a *attribute, priors []tfvalue.Object, anyDeclared bool) []string {
	var slots []string
	for i, prior := range priors {
		slot := a.rule.Key(i, prior)
		switch {
		case !a.rule.holds(d.Have, slot), a.rule.Stays != nil && a.rule.Stays(d.Have, slot):
		case a.rule.Exclusive && !slices.Contains(d.Record.Declared, slot):
		case d.Record.Confirmed, a.rule.Exclusive && anyDeclared && d.Record.Origin == Made:
			slots = append(slots, slot)
		}
	}
	const keep = "keep_unmanaged_devices"
	if !anyDeclared || d.Prior == nil || d.Values.Bool(keep) {
		return slots
	}
	unmanaged := d.Record.strays(a.rule, d.Have)
	if d.Values.Unknown(keep) && len(unmanaged) > 0 {
		d.May(effect.Detach, keep)
		d.MayRestart(keep)
		return slots
	}
	return append(slots, unmanaged...)
}

// dropped is a device whose block is removed from state.
type dropped struct {
	block *attribute
	slot  string
}

// noteKept warns about devices that stay on the guest although the plan shows their blocks being removed.
func (d *Draft) noteKept() {
	for _, device := range d.dropped {
		if !d.Changes(device.slot) {
			label := device.block.label(device.slot)
			summary := fmt.Sprintf("%s keeps %s, which is no longer managed", d.Name, label)
			d.Notice(summary, d.whyKept(device.block, device.slot))
		}
	}
}

// WriteDefaults writes a block's default values to a new guest if the configuration omits the block.
func (d *Draft) WriteDefaults(name string) {
	for _, a := range d.Have.layout.attributes {
		if a.Name == name && tfvalue.Empty(d.Values[name]) {
			d.compare(a.children, scope{label: name}, nil, nil)
		}
	}
}

func (d *Draft) whyKept(a *attribute, slot string) string {
	switch {
	case a.rule.Stays != nil && a.rule.Stays(d.Have, slot):
		return "The guest needs it, so removing its block only forgets it."
	case !d.Record.Confirmed:
		return "State holds it from an import or from another provider, " +
			"so it may never have been declared, and is left as it is. " +
			"To remove it, apply this plan, then apply once with its block and once without."
	}
	return "It was not declared, and is left as it is."
}
