package driver

import (
	"cmp"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// attribute is a field with its place in the configuration.
type attribute struct {
	attr.Field
	quirk Quirk
	rule  Block
	path  string
	// key is "" inside a block with a slot, whose key it shares.
	key, member string
	// mapped is whether that one member holds the value.
	mapped   bool
	children []attribute
}

// commonQuirks serve the attributes that every kind of guest has.
var commonQuirks = map[string]Quirk{
	"started":   {NewClone: true, Read: readStarted, Respells: true},
	"template":  {NewClone: true, Read: readTemplate},
	"cpu.units": {Absent: tfvalue.Int(defaultCPUUnits), Accepts: acceptsClampedUnits},
}

// The engine's default and upper limit for the weight of a guest's processors.
const (
	defaultCPUUnits = 100
	maxCPUUnits     = 10000
)

// acceptsClampedUnits takes the limit for any value above it, to which the engine cuts them.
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

// readTemplate hides a conversion that someone else made: it cannot be undone,
// and a plan that fails blocks destroy too. The refresh warns of it instead.
func readTemplate(g *Guest, _ string, prior tftypes.Value) tftypes.Value {
	return tfvalue.Bool(g.Is("template") && (!tfvalue.Known(prior) || tfvalue.AsBool(prior)))
}

func (a *attribute) keyIn(slot string) string { return cmp.Or(a.key, slot) }

// written reports whether the attribute is one member of the configuration.
func (a *attribute) written(slot string) bool {
	return a.mapped && (a.quirk.Applies == nil || a.quirk.Applies(slot))
}

// isAbsent reports whether the attribute is one member of the configuration, which g lacks.
func (a *attribute) isAbsent(g *Guest, slot string) bool {
	return a.written(slot) && g.Text(a.keyIn(slot), a.member) == ""
}

// reported reports whether the engine, and not state alone, knows the value.
func (a *attribute) reported(slot string) bool { return a.written(slot) || a.quirk.Read != nil }

// read gives the engine's value, in the prior spelling where that means the same.
func (a *attribute) read(g *Guest, slot string, prior tftypes.Value) tftypes.Value {
	switch {
	case a.quirk.Read != nil:
		return a.quirk.Read(g, slot, prior)
	case !a.written(slot):
		return a.kept(prior)
	}
	text := g.Text(a.keyIn(slot), a.member)
	v := a.decode(text)
	if tfvalue.Known(prior) && (a.same(prior, v) || prior.IsFullyKnown() && a.accepts(g, a.encode(prior), text)) {
		return prior
	}
	return v
}

// accepts reports whether sending the declared text leads to the actual one.
func (a *attribute) accepts(g *Guest, declared, actual string) bool {
	return declared == actual || a.quirk.Accepts != nil && a.quirk.Accepts(g, declared, actual)
}

// kept gives the value of an attribute that only state knows.
func (a *attribute) kept(prior tftypes.Value) tftypes.Value {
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
	case tfvalue.Known(a.quirk.Absent):
		return a.quirk.Absent
	}
	if _, list := a.Type.(tftypes.List); list {
		return tfvalue.List(a.Type)
	}
	if a.Type.Is(tftypes.String) && !tfvalue.Known(a.Default) {
		return tfvalue.String("") // As in the peer, so that it can be interpolated.
	}
	return a.kept(tftypes.Value{})
}

// encode gives the member's text, or "" where the value is said by its absence.
func (a *attribute) encode(v tftypes.Value) string {
	if !tfvalue.Known(v) || a.unset(v) {
		return ""
	}
	// Validation has refused what does not encode.
	member, _ := a.Encode(v)
	text, _ := member.Text()
	if a.Type.Is(tftypes.Bool) {
		return Flag(True(text))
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
	return (tfvalue.Empty(v) || tfvalue.AsInt(v) < 0) && tfvalue.Equal(v, a.Default) && tfvalue.Null(a.quirk.Absent) && !a.quirk.Explicit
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

// Flag spells a boolean as the engine does.
func Flag(on bool) string {
	if on {
		return "1"
	}
	return "0"
}

// leaves visits the attributes that are members of the configuration, down to
// but not into blocks with a slot.
func leaves(attributes []attribute, visit func(*attribute)) {
	for i := range attributes {
		if a := &attributes[i]; a.mapped {
			visit(a)
		} else if !a.rule.slotted() {
			leaves(a.children, visit)
		}
	}
}

// slottedBlocks visits the blocks with a slot, at any depth.
func slottedBlocks(attributes []attribute, visit func(*attribute)) {
	for i := range attributes {
		if a := &attributes[i]; a.rule.slotted() {
			visit(a)
		} else {
			slottedBlocks(a.children, visit)
		}
	}
}

// Label names one of a repeated block in messages, as in "disk[scsi0]".
func Label(block, slot string) string { return block + "[" + slot + "]" }

func (a *attribute) label(slot string) string {
	if a.One {
		return a.path
	}
	return Label(a.path, slot)
}

// blockAt finds the block of a slot, or the only one of a block without slots.
func (a *attribute) blockAt(blocks []tfvalue.Object, slot string) tfvalue.Object {
	for i, block := range blocks {
		if !a.rule.slotted() || a.rule.Key(i, block) == slot {
			return block
		}
	}
	return nil
}
