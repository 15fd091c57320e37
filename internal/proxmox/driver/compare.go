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
func (cs *ChangeSet) compare(attributes []attribute, in scope, planned, prior tfvalue.Object) {
	for i := range attributes {
		a := &attributes[i]
		v := planned[a.Name]
		switch {
		case a.isMapped(in.slot):
			cs.compareLeaf(a, in, v)
		case a.Nesting == attr.Leaf, a.Mode == attr.Computed:
		case a.undetermined(v):
			cs.noteUnknownBlocks(a, joinPath(in.label, a.Name))
		case a.rule.hasSlot():
			cs.compareDevices(a, in, a.Objects(v), a.Objects(prior[a.Name]))
		default:
			cs.compareGroup(a, in, a.blockAt(a.Objects(v), ""), a.blockAt(a.Objects(prior[a.Name]), ""))
		}
	}
}

// undetermined reports whether the set of blocks is unknown at plan time.
func (a *attribute) undetermined(v tftypes.Value) bool {
	return tfvalue.Unknown(v) || slices.ContainsFunc(a.Objects(v), func(block tfvalue.Object) bool {
		return block == nil || block.Unknown(a.rule.SlotAttribute) || block.Unknown(a.rule.EnabledAttribute)
	})
}

// noteUnknownBlocks announces the possible effects of a set of blocks that is unknown at plan time.
func (cs *ChangeSet) noteUnknownBlocks(a *attribute, label string) {
	cs.MayRestart(label)
	cs.unknownBlocks[a.path] = label
	if !a.rule.hasSlot() {
		return
	}
	for _, slot := range cs.Current.Keys(a.rule.holds) {
		holdsVolume := cs.Current.volumeIn(slot) != ""
		if holdsVolume || IsNIC(cs.Current, slot) && !a.rule.IsPartial {
			cs.MayCause(effect.Detach, label)
		}
		if holdsVolume {
			cs.MayCause(effect.Migrate, label)
		}
	}
}

func (cs *ChangeSet) compareLeaf(a *attribute, in scope, v tftypes.Value) {
	key, label := a.keyIn(in.slot), joinPath(in.label, a.Name)
	if in.base == nil {
		if !tfvalue.Known(v) || !v.IsFullyKnown() {
			v = a.Default
		}
		if text := a.encode(v); text != "" && !cs.Support.Omits(a.Field, v) {
			cs.Edit(key).Put(label, a.wireField, text)
		}
		return
	}
	switch live := cs.Current.Live(); {
	case tfvalue.Null(v), cs.Support.Omits(a.Field, v):
	case !v.IsFullyKnown():
		edit := cs.Edit(key)
		edit.unknown = merged(edit.unknown, Props{a.wireField: label})
	case a.same(v, a.read(in.base, in.slot, v)):
	case a.same(v, a.read(live, in.slot, v)):
		// Sending the running value's exact text lets the engine see that nothing changes.
		cs.Edit(key).Put(label, a.wireField, live.Text(key, a.wireField))
	default:
		cs.Edit(key).Put(label, a.wireField, a.encode(v))
	}
}

func (cs *ChangeSet) compareGroup(a *attribute, in scope, planned, prior tfvalue.Object) {
	in.label = joinPath(in.label, a.Name)
	switch {
	case planned != nil:
		cs.compare(a.children, in, planned, prior)
	case prior != nil && a.rule.Clears && cs.PrivateState.Confirmed && in.base != nil:
		cs.clear(a, in)
	}
}

func (cs *ChangeSet) clear(a *attribute, in scope) {
	visitLeaves(a.children, func(leaf *attribute) {
		if key := leaf.keyIn(in.slot); cs.Current.Text(key, leaf.wireField) != "" {
			cs.Edit(key).Put(in.label, leaf.wireField, "")
		}
	})
	visitSlotBlocks(a.children, func(block *attribute) {
		for _, slot := range cs.Current.Keys(block.rule.holds) {
			cs.Remove(slot, block.label(slot))
		}
	})
}

func (cs *ChangeSet) compareDevices(a *attribute, parent scope, blocks, priors []tfvalue.Object) {
	var slots []string
	for i, block := range blocks {
		slot := a.rule.Key(i, block)
		slots = append(slots, slot)
		if a.rule.EnabledAttribute == "" || block.Bool(a.rule.EnabledAttribute) {
			cs.compare(a.children, cs.deviceScope(a, parent, slot), block, a.blockAt(priors, slot))
		} else if a.rule.holds(cs.Current, slot) {
			cs.Remove(slot, a.label(slot))
		}
	}
	for _, slot := range cs.slotsToRemove(a, priors, len(blocks) > 0) {
		switch {
		case slices.Contains(slots, slot):
		case a.rule.IsPartial:
			cs.clear(a, scope{slot: slot, label: a.label(slot)})
		default:
			cs.Remove(slot, a.label(slot))
		}
	}
	for i, prior := range priors {
		if slot := a.rule.Key(i, prior); !slices.Contains(slots, slot) && a.rule.holds(cs.Current, slot) {
			cs.dropped = append(cs.dropped, dropped{a, slot})
		}
	}
}

// deviceScope returns the scope of the device in a slot. If the device is missing, it also adds the edit that
// creates it or cancels its queued removal.
func (cs *ChangeSet) deviceScope(a *attribute, parent scope, slot string) scope {
	in := scope{slot: slot, label: a.label(slot), base: parent.base}
	if a.rule.IsSetting {
		return in
	}
	edit := cs.Edit(slot)
	edit.device = true
	switch {
	case a.rule.holds(cs.Current, slot):
	case a.rule.holds(cs.Current.Live(), slot):
		in.base = cs.Current.Live()
		edit.addAttribute(in.label)
	default:
		in.base = nil
		edit.addAttribute(in.label).Exists = func(g *Guest) bool { return a.rule.holds(g, slot) }
	}
	return in
}

// slotsToRemove lists the slots whose device is removed unless a planned block declares it. These are the devices
// that were declared before, and devices added by hand when others of their kind are declared.
func (cs *ChangeSet) slotsToRemove(a *attribute, priors []tfvalue.Object, anyDeclared bool) []string {
	var slots []string
	for i, prior := range priors {
		slot := a.rule.Key(i, prior)
		switch {
		case !a.rule.holds(cs.Current, slot), a.rule.Stays != nil && a.rule.Stays(cs.Current, slot):
		case a.rule.Exclusive && !slices.Contains(cs.PrivateState.Declared, slot):
		case cs.PrivateState.Confirmed, a.rule.Exclusive && anyDeclared && cs.PrivateState.Origin == Created:
			slots = append(slots, slot)
		}
	}
	const keep = "keep_unmanaged_devices"
	if !anyDeclared || cs.Prior == nil || cs.Values.Bool(keep) {
		return slots
	}
	unmanaged := cs.PrivateState.unmanagedSlots(a.rule, cs.Current)
	if cs.Values.Unknown(keep) && len(unmanaged) > 0 {
		cs.MayCause(effect.Detach, keep)
		cs.MayRestart(keep)
		return slots
	}
	return append(slots, unmanaged...)
}

// dropped is a device whose block is removed from state.
type dropped struct {
	block *attribute
	slot  string
}

// warnOfKeptDevices warns about devices that stay on the guest although the plan shows their blocks being removed.
func (cs *ChangeSet) warnOfKeptDevices() {
	for _, device := range cs.dropped {
		if !cs.Changes(device.slot) {
			label := device.block.label(device.slot)
			summary := fmt.Sprintf("%s keeps %s, which is no longer managed", cs.Name, label)
			cs.Notice(summary, cs.whyKept(device.block, device.slot))
		}
	}
}

// WriteDefaults writes a block's default values to a new guest if the configuration omits the block.
func (cs *ChangeSet) WriteDefaults(name string) {
	for _, a := range cs.Current.layout.attributes {
		if a.Name == name && tfvalue.Empty(cs.Values[name]) {
			cs.compare(a.children, scope{label: name}, nil, nil)
		}
	}
}

func (cs *ChangeSet) whyKept(a *attribute, slot string) string {
	switch {
	case a.rule.Stays != nil && a.rule.Stays(cs.Current, slot):
		return "The guest needs it, so removing its block only forgets it."
	case !cs.PrivateState.Confirmed:
		return "State holds it from an import or from another provider, " +
			"so it may never have been declared, and is left as it is. " +
			"To remove it, apply this plan, then apply once with its block and once without."
	}
	return "It was not declared, and is left as it is."
}
