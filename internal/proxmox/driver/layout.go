package driver

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Format reads and writes the property string of one key.
type Format interface {
	Parse(text string) (wire.Object, error)
	Print(members wire.Object) (string, error)
}

// Layout says how the attributes of one kind of guest lie in its configuration.
// The generated fields give each attribute's key and member; Blocks and Quirks
// hold only what they cannot tell. Call [Layout.Compile] before use.
type Layout struct {
	Kind engine.Kind
	// Noun is "VM" or "container".
	Noun string
	Type *generic.Type
	// NameAttribute is the path of the attribute that holds the guest's name.
	NameAttribute string
	Volumes       VolumeRules

	// Format gives the format of a key that holds a property string.
	Format func(key string) (Format, bool)
	// Blocks and Quirks are keyed by the attribute's dotted path. A block without
	// an entry only groups attributes, and is forgotten when it is removed.
	Blocks map[string]Block
	Quirks map[string]Quirk

	// Cost is what changing a key costs the guest as it runs. From is nil for a
	// key that is added, and to for one that is removed.
	Cost func(live *Guest, key string, from, to Props) guest.Cost
	// RootOnly reports whether only root@pam may set or remove this value.
	RootOnly func(key string, value Props) bool
	// Traces returns what tells a guest from a later one with its id.
	Traces func(*Guest) Traces
	// WeakTraceIsEditable is true where an edit by hand can change all of them.
	WeakTraceIsEditable bool
	// StaticAddresses lists the addresses that a guest's configuration gives it.
	StaticAddresses func(*Guest) []string
	// Bind, if set, gives a plan's configuration with the slots that it omits filled in.
	Bind func(*Plan) tfvalue.Object

	attributes []attribute
}

// Block says what a block stands for on the engine. With Slot or SlotAttribute,
// each block is one key, and its attributes' wire paths are members of that key.
type Block struct {
	// Slot gives the key of the block at a position; see [Indexed] and [Fixed].
	Slot func(position int) string
	// SlotAttribute names the key instead, where it is set.
	SlotAttribute string
	// Holds reports whether a key holds a device of this kind. By default, any of
	// Slot's keys does.
	Holds func(g *Guest, key string) bool
	// Setting is whether the key is no device, so that without it the block's
	// attributes just read as unset.
	Setting bool
	// Part is whether such a block holds some members of another block's device.
	// Removing it unsets only those, and without the device it keeps its values.
	Part bool
	// Switch names the boolean that says whether the device exists. Without one,
	// a block leaves state with its device.
	Switch string
	// Lost corrects a block whose device is not in its slot, and Correct a block
	// without a slot, after either was read.
	Lost, Correct func(g *Guest, block tfvalue.Object)

	// Exclusive is whether a device that no block declares is drift, once any is declared.
	Exclusive bool
	// LeftAlone exempts undeclared devices from that.
	LeftAlone func(g *Guest, key string) bool
	// Stays reports whether a device is only forgotten when its block is removed.
	Stays func(g *Guest, key string) bool

	// Clears is whether removing a block without a slot unsets its attributes.
	Clears bool
	// Imported reports whether an import shows a block without a slot. By default
	// it does when the engine has a value other than a default.
	Imported func(*Guest) bool
}

// Indexed gives the slots of a family: "usb0" for the first block, and so on.
func Indexed(family string) func(int) string {
	return func(position int) string { return family + strconv.Itoa(position) }
}

// Fixed gives the slot of a block that has but one.
func Fixed(key string) func(int) string { return func(int) string { return key } }

func (b Block) slotted() bool { return b.Slot != nil || b.SlotAttribute != "" }

// Key gives the slot of the block at a position, or "" while that is unknown.
func (b Block) Key(position int, block tfvalue.Object) string {
	named := block[b.SlotAttribute]
	if key := tfvalue.AsString(named); key != "" || tfvalue.Unknown(named) || b.Slot == nil {
		return key
	}
	return b.Slot(position)
}

func (b Block) holds(g *Guest, key string) bool {
	if b.Holds != nil {
		return g.Has(key) && b.Holds(g, key)
	}
	_, index := SplitKey(key)
	return g.Has(key) && b.Slot(index) == key
}

// Quirk is what sets one attribute apart from its generated field.
type Quirk struct {
	// Absent is what the engine assumes without the member, where that is not the
	// attribute's default.
	Absent tftypes.Value
	// Explicit is whether an empty default must be written out all the same.
	Explicit bool
	// Accepts reports whether actual is what the engine makes of a declared text,
	// for a member that it completes by itself; see [Generated].
	Accepts func(g *Guest, declared, actual string) bool
	// Whole maps an attribute without a wire path to all of its block's key.
	Whole bool
	// Canonical gives one spelling for all texts that mean the same, and "" for
	// those that mean the same as none.
	Canonical func(string) string
	// Applies reports whether the device in a slot has the member at all.
	Applies func(key string) bool
	// NewClone is whether the default also counts while a clone is made.
	NewClone bool
	// Read gives the value of an attribute or block that no one member holds. Writing it is
	// up to the overlay. Key is the slot of its block.
	Read func(g *Guest, key string, prior tftypes.Value) tftypes.Value
	// Resolves reports whether a declared value only asks for one, as a blank MAC address does. A refresh
	// then shows what the guest got, and a plan keeps that.
	Resolves func(declared string) bool
	// Normalize, if set, gives the spelling that the engine takes.
	Normalize func(string) string
	// Respells is whether any two values that Read keeps mean the same.
	Respells bool
}

// Compile joins the fields with the blocks and quirks. It panics for one that
// matches no field, since all of them are constants of the program.
func (l *Layout) Compile() *Layout {
	maps.Copy(l.Quirks, commonQuirks)
	for path := range l.Quirks {
		l.Type.Fields.Get(path)
	}
	for path := range l.Blocks {
		l.Type.Fields.Get(path)
	}
	l.attributes = l.compile(l.Type.Fields, "", "", false)
	return l
}

func (l *Layout) compile(fields attr.Fields, parent, parentWire string, inSlot bool) []attribute {
	attributes := make([]attribute, len(fields))
	for i, field := range fields {
		path, wirePath := join(parent, field.Name), join(parentWire, field.Wire)
		a := attribute{Field: field, quirk: l.Quirks[path], rule: l.Blocks[path], path: path}
		switch {
		case a.rule.slotted():
			a.children = l.compile(field.Fields, path, "", true)
		case field.Nesting != attr.Leaf:
			a.children = l.compile(field.Fields, path, wirePath, inSlot)
		case inSlot:
			a.member = wirePath
		default:
			a.key, a.member, _ = strings.Cut(wirePath, ".")
		}
		a.mapped = a.quirk.Whole || field.Nesting == attr.Leaf && field.Wire != "" && !field.Local && !field.Unread && a.quirk.Read == nil
		attributes[i] = a
	}
	return attributes
}

func join(parent, name string) string {
	if parent == "" || name == "" {
		return cmp.Or(parent, name)
	}
	return parent + "." + name
}

func (l *Layout) parse(key, text string) (Props, error) {
	format, ok := l.Format(key)
	switch {
	case text == "":
		return nil, nil
	case !ok:
		return Props{Whole: text}, nil
	}
	members, err := format.Parse(text)
	props := make(Props, len(members))
	for member, value := range members {
		props[member], _ = wire.Of(value).Text()
	}
	return props, err
}

// merge gives a key's text with some members set, or removed where they are "".
func (l *Layout) merge(key, text string, set Props) (string, error) {
	format, ok := l.Format(key)
	if whole, replaced := set[Whole]; replaced || !ok {
		return whole, nil
	}
	props, err := l.parse(key, text)
	if err != nil {
		return "", err
	}
	members := wire.Object{}
	for _, source := range []Props{props, set} {
		for member, value := range source {
			if members[member] = value; value == "" {
				delete(members, member)
			}
		}
	}
	if len(members) == 0 {
		return "", nil
	}
	return format.Print(members)
}

// equal reports whether two texts of a key have the same members.
func (l *Layout) equal(key, a, b string) bool {
	if key == "description" {
		return Trimmed(a) == Trimmed(b) // The engine drops the white space at its end.
	}
	if a == b || a == "" || b == "" {
		return a == b
	}
	propsA, errA := l.parse(key, a)
	propsB, errB := l.parse(key, b)
	return errA == nil && errB == nil && maps.Equal(propsA, propsB)
}

// taskType returns the type of the task that carries out an action, such as "start".
func (l *Layout) taskType(action string) string {
	if l.Kind == engine.LXC {
		return "vz" + action
	}
	return "qm" + action
}
