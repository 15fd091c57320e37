package driver

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// reader converts a guest to attribute values. Terraform checks the number of blocks, so it fills only the
// blocks that state already has, except on import.
type reader struct {
	guest     *Guest
	private   *PrivateState
	importing bool
	// refreshing is true if the values do not have to match a plan.
	refreshing bool
	// keepsUnmanaged is the value of keep_unmanaged_devices.
	keepsUnmanaged bool
}

// state returns a guest's attributes. Prior, which may be a plan, supplies what
// the engine does not know.
func (l *Layout) state(r reader, prior tfvalue.Object) tfvalue.Object {
	g := r.guest
	r.keepsUnmanaged = prior.Bool("keep_unmanaged_devices")
	values := r.object(l.attributes, "", prior)
	values["id"] = tfvalue.String(formatID(g.ID))
	values["vm_id"] = tfvalue.Int(g.ID)
	values["pool_id"] = tfvalue.String(g.Pool)
	values["pending_changes"] = tfvalue.Strings(l.pendingAttributes(g, slices.Collect(maps.Keys(g.Pending))))
	if r.importing || prior.Bool("migrate") || HasNodeSet(prior) {
		values["node_name"] = tfvalue.String(g.Node)
	}
	return values
}

func (r reader) object(attributes []attribute, slot string, prior tfvalue.Object) tfvalue.Object {
	values := make(tfvalue.Object, len(attributes))
	for i := range attributes {
		switch a := &attributes[i]; {
		case !a.Mapped() && a.Mode == attr.Computed && a.quirk.Read == nil:
			values[a.Name] = a.fromState(prior[a.Name])
		case r.refreshing && a.quirk.IsPlaceholder != nil && a.quirk.IsPlaceholder(tfvalue.AsString(prior[a.Name])):
			values[a.Name] = a.read(r.guest, slot, a.None())
		case a.Nesting == attr.Leaf || a.quirk.Read != nil:
			values[a.Name] = a.read(r.guest, slot, prior[a.Name])
		case a.rule.hasSlot():
			values[a.Name] = a.Value(r.devices(a, a.Objects(prior[a.Name]))...)
		default:
			values[a.Name] = r.group(a, slot, a.Objects(prior[a.Name]))
		}
	}
	return values
}

func (r reader) group(a *attribute, slot string, priors []tfvalue.Object) tftypes.Value {
	if len(priors) == 0 && (!r.importing || !r.worthImporting(a, slot)) {
		return a.None()
	}
	block := r.object(a.children, slot, a.blockAt(priors, slot))
	if a.rule.FixAfterRead != nil {
		a.rule.FixAfterRead(r.guest, block)
	}
	return a.Value(block)
}

func (r reader) worthImporting(a *attribute, slot string) bool {
	if a.rule.ShowOnImport != nil {
		return a.rule.ShowOnImport(r.guest)
	}
	found := false
	visitLeaves(a.children, func(leaf *attribute) {
		text := r.guest.Text(leaf.keyIn(slot), leaf.wireField)
		found = found || text != "" && !leaf.same(leaf.decode(text), leaf.fromState(tftypes.Value{}))
	})
	return found
}

func (r reader) devices(a *attribute, priors []tfvalue.Object) []tfvalue.Object {
	if r.importing {
		return r.importDevices(a)
	}
	var blocks []tfvalue.Object
	for i, prior := range priors {
		switch slot := a.rule.Key(i, prior); {
		case a.rule.Exclusive && !slices.Contains(r.private.Declared, slot):
			// The last refresh added this undeclared device. It is added again below if it is still
			// undeclared.
		case a.rule.IsPartial && !r.guest.Has(slot):
			blocks = append(blocks, prior)
		case a.rule.IsSetting || a.rule.holds(r.guest, slot):
			blocks = append(blocks, r.device(a, slot, prior))
		case a.rule.EnabledAttribute != "":
			blocks = append(blocks, r.lostDevice(a, slot, prior))
		case a.rule.SlotAttribute == "":
			return blocks // Any later block would shift to another slot.
		}
	}
	if len(blocks) > 0 && !r.keepsUnmanaged {
		for _, slot := range r.private.unmanagedSlots(a.rule, r.guest) {
			blocks = append(blocks, r.device(a, slot, nil))
		}
	}
	return blocks
}

func (r reader) importDevices(a *attribute) []tfvalue.Object {
	var blocks []tfvalue.Object
	index := 0
	for _, slot := range r.guest.Keys(a.rule.holds) {
		for ; a.rule.IsSetting && a.rule.Slot(index) != slot; index++ {
			// A partial block belongs to the device at its position, so a free slot gets no block.
			if skipped := a.rule.Slot(index); !a.rule.IsPartial || r.guest.Has(skipped) {
				blocks = append(blocks, r.device(a, skipped, nil))
			}
		}
		index++
		full := a.One && len(blocks) > 0
		hasGap := a.rule.SlotAttribute == "" && a.rule.Slot(len(blocks)) != slot
		if full || hasGap {
			break // No block can represent this slot.
		}
		blocks = append(blocks, r.device(a, slot, nil))
	}
	return blocks
}

func (r reader) device(a *attribute, slot string, prior tfvalue.Object) tfvalue.Object {
	block := r.object(a.children, slot, prior)
	a.rule.setSlotAndEnabled(block, slot, true)
	return block
}

// lostDevice keeps the values of a device that is gone, so that apply recreates it as it was.
func (r reader) lostDevice(a *attribute, slot string, prior tfvalue.Object) tfvalue.Object {
	block := maps.Clone(prior)
	a.rule.setSlotAndEnabled(block, slot, false)
	if a.rule.FixMissing != nil {
		a.rule.FixMissing(r.guest, block)
	}
	return block
}

func (b Block) setSlotAndEnabled(block tfvalue.Object, slot string, exists bool) {
	if b.SlotAttribute != "" {
		block[b.SlotAttribute] = tfvalue.String(slot)
	}
	if b.EnabledAttribute != "" {
		block[b.EnabledAttribute] = tfvalue.Bool(exists)
	}
}

// pendingAttributes returns the names of the attributes that have pending changes in these keys. A key that no
// attribute maps to is listed by its own name.
func (l *Layout) pendingAttributes(g *Guest, keys []string) []string {
	var names []string
	for _, key := range keys {
		before := len(names)
		visitLeaves(l.attributes, func(a *attribute) {
			if a.key == key && g.Text(key, a.wireField) != g.Live().Text(key, a.wireField) {
				names = append(names, a.path)
			}
		})
		visitSlotBlocks(l.attributes, func(a *attribute) {
			if a.rule.holds(g, key) || a.rule.holds(g.Live(), key) {
				names = append(names, a.label(key))
			}
		})
		if len(names) == before {
			names = append(names, key)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
