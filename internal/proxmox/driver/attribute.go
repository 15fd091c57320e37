package driver

import (
	"cmp"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// attribute is a schema field together with its location in the guest's settings.
type attribute struct {
	attr.Field
	quirk Quirk
	rule  Block
	path  string
	// key and wireField locate the value. The key is "" inside a block that has a slot, since the slot is the
	// key.
	key, wireField string
	// mapped is true if that one field holds the whole value.
	mapped   bool
	children []attribute
}

// commonQuirks apply to attributes that both VMs and containers have.
var commonQuirks = map[string]Quirk{
	"started":   {DefaultOnClone: true, Read: readStarted, IgnoreSpelling: true},
	"template":  {DefaultOnClone: true, Read: readTemplate},
	"cpu.units": {Accepts: acceptsClampedUnits},
}

// maxCPUUnits is the engine's upper limit for a guest's CPU weight.
const maxCPUUnits = 10000

// acceptsClampedUnits accepts the limit in place of any larger value, because the engine lowers such values to
// it.
func acceptsClampedUnits(_ *Guest, declared, actual string) bool {
	units, _ := strconv.Atoi(declared) // The schema has refused anything else.
	return units > maxCPUUnits && actual == strconv.Itoa(maxCPUUnits)
}

func readStarted(g *Guest, _ string, prior tftypes.Value) tftypes.Value {
	if g.Is("template") {
		return tfvalue.Bool(tfvalue.AsBool(prior))
	}
	return tfvalue.Bool(g.Power == Running)
}

// readTemplate hides a conversion to a template that someone else made. It cannot be undone, and a failing
// plan would also block destroy, so the refresh warns about it instead.
func readTemplate(g *Guest, _ string, prior tftypes.Value) tftypes.Value {
	return tfvalue.Bool(g.Is("template") && (!tfvalue.Known(prior) || tfvalue.AsBool(prior)))
}

func (a *attribute) keyIn(slot string) string { return cmp.Or(a.key, slot) }

// isMapped reports whether the attribute maps to a single field for the device in this slot.
func (a *attribute) isMapped(slot string) bool {
	return a.mapped && (a.quirk.Applies == nil || a.quirk.Applies(slot))
}

// isAbsent reports whether the attribute maps to a single field and g lacks that field.
func (a *attribute) isAbsent(g *Guest, slot string) bool {
	return a.isMapped(slot) && g.Text(a.keyIn(slot), a.wireField) == ""
}

// isReadable reports whether the value can be read from the engine, as opposed to only from state.
func (a *attribute) isReadable(slot string) bool { return a.isMapped(slot) || a.quirk.Read != nil }

// read returns the engine's value. It keeps the prior spelling if that means the same.
func (a *attribute) read(g *Guest, slot string, prior tftypes.Value) tftypes.Value {
	switch {
	case a.quirk.Read != nil:
		return a.quirk.Read(g, slot, prior)
	case !a.isMapped(slot):
		return a.fromState(prior)
	}
	text := g.Text(a.keyIn(slot), a.wireField)
	v := a.decode(text)
	if tfvalue.Known(prior) && (a.same(prior, v) || prior.IsFullyKnown() && a.accepts(g, a.encode(prior), text)) {
		return prior
	}
	return v
}

// accepts reports whether the engine stores the declared text as the actual one.
func (a *attribute) accepts(g *Guest, declared, actual string) bool {
	return declared == actual || a.quirk.Accepts != nil && a.quirk.Accepts(g, declared, actual)
}

// fromState returns the value of an attribute that exists only in state.
func (a *attribute) fromState(prior tftypes.Value) tftypes.Value {
	switch {
	case tfvalue.Known(prior):
		return tfvalue.UnknownToNull(prior)
	case tfvalue.Known(a.Default):
		return a.Default
	}
	return a.None()
}

func (a *attribute) decode(text string) tftypes.Value {
	switch {
	case text != "":
		return a.DecodeValue(wire.Of(text))
	case a.Absent != "":
		return a.DecodeValue(wire.Of(a.Absent))
	case a.quirk.EmptyIfAbsent:
		return tfvalue.String("")
	}
	if _, list := a.Type.(tftypes.List); list {
		return tfvalue.List(a.Type)
	}
	if a.Type.Is(tftypes.String) && !tfvalue.Known(a.Default) {
		return tfvalue.String("") // The bpg provider does the same, so that it can be interpolated.
	}
	return a.fromState(tftypes.Value{})
}

// encode returns the field's text, or "" if the value is expressed by omitting the field.
func (a *attribute) encode(v tftypes.Value) string {
	if !tfvalue.Known(v) || a.unset(v) {
		return ""
	}
	// Validation has already refused values that cannot be encoded.
	encoded, _ := a.Encode(v)
	text, _ := encoded.Text()
	if a.Type.Is(tftypes.Bool) {
		return FormatBool(ParseBool(text))
	}
	if a.quirk.Normalize != nil {
		text = a.quirk.Normalize(text)
	}
	if a.quirk.Canonical != nil && a.quirk.Canonical(text) == "" {
		return ""
	}
	return text
}

// unset reports whether v is a default such as 0 or -1 that stands for no value.
func (a *attribute) unset(v tftypes.Value) bool {
	if a.Absent != "" || a.quirk.EmptyIfAbsent || a.quirk.Explicit {
		return false
	}
	return (tfvalue.Empty(v) || tfvalue.AsInt(v) < 0) && tfvalue.Equal(v, a.Default)
}

// same reports whether two values mean the same to the engine.
func (a *attribute) same(x, y tftypes.Value) bool {
	switch {
	case a.Same(x, y):
		return true
	case !x.IsFullyKnown() || !y.IsFullyKnown():
		return false
	case a.quirk.Canonical != nil:
		return a.quirk.Canonical(a.encode(x)) == a.quirk.Canonical(a.encode(y))
	}
	return a.encode(x) == a.encode(y)
}

// FormatBool formats a boolean as the engine does.
func FormatBool(on bool) string {
	if on {
		return "1"
	}
	return "0"
}

// visitLeaves calls visit for each attribute that maps to a single field. It skips blocks that have a slot.
func visitLeaves(attributes []attribute, visit func(*attribute)) {
	for i := range attributes {
		if a := &attributes[i]; a.mapped {
			visit(a)
		} else if !a.rule.hasSlot() {
			visitLeaves(a.children, visit)
		}
	}
}

// visitSlotBlocks calls visit for each block that has a slot, at any depth.
func visitSlotBlocks(attributes []attribute, visit func(*attribute)) {
	for i := range attributes {
		if a := &attributes[i]; a.rule.hasSlot() {
			visit(a)
		} else {
			visitSlotBlocks(a.children, visit)
		}
	}
}

// Label returns the name of one instance of a repeated block for messages, such as "disk[scsi0]".
func Label(block, slot string) string { return block + "[" + slot + "]" }

func (a *attribute) label(slot string) string {
	if a.One {
		return a.path
	}
	return Label(a.path, slot)
}

// blockAt returns the block in a slot. For a block type without slots, it returns the only block.
func (a *attribute) blockAt(blocks []tfvalue.Object, slot string) tfvalue.Object {
	for i, block := range blocks {
		if !a.rule.hasSlot() || a.rule.Key(i, block) == slot {
			return block
		}
	}
	return nil
}
