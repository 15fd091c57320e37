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
	Print(fields wire.Object) (string, error)
}

// Layout maps the attributes of one type of guest to its settings. The generated schema provides each
// attribute's key and field, and Blocks and Quirks add only what the schema cannot express. Call
// [Layout.Compile] before use.
type Layout struct {
	Kind engine.Kind
	// Noun is "VM" or "container".
	Noun string
	Type *generic.Type
	// NameAttribute is the path of the attribute that holds the guest's name.
	NameAttribute string
	Volumes       VolumeRules

	// Format returns the format of a key that holds a property string.
	Format func(key string) (Format, bool)
	// Blocks and Quirks are keyed by the attribute's dotted path. A block without an entry only groups
	// attributes, and removing it changes nothing on the engine.
	Blocks map[string]Block
	Quirks map[string]Quirk

	// Cost returns what changing a key costs the running guest. From is nil if the key is added, and to is nil
	// if it is removed.
	Cost func(live *Guest, key string, from, to Props) guest.Cost
	// RootOnly reports whether only root@pam may set or remove this value.
	RootOnly func(key string, value Props) bool
	// Identifiers returns the values that distinguish a guest from a later one with the same id.
	Identifiers func(*Guest) Identifiers
	// WeakIDIsEditable is true if the weak identifier can be edited by hand, as the unique ones can.
	WeakIDIsEditable bool
	// StaticAddresses lists the static addresses in a guest's settings.
	StaticAddresses func(*Guest) []string
	// BootSlot returns the slot of a VM's boot disk, or "". It is nil for a container, which is never rebuilt.
	BootSlot func(*Guest) string
	// Bind is optional. It returns the plan's configuration with any omitted slots filled in.
	Bind func(*Plan) tfvalue.Object

	attributes []attribute
}

// Block describes how a schema block maps to the engine. A slot is the key that holds a device, such as
// "net0". If Slot or SlotAttribute is set, each block occupies one slot, and its attributes are fields of that
// key.
type Block struct {
	// Slot returns the key of the block at a position. See [Indexed] and [Fixed].
	Slot func(position int) string
	// SlotAttribute names an attribute of the block that overrides Slot when it has a value.
	SlotAttribute string
	// Holds reports whether a key holds a device of this kind. If it is nil, every key that Slot can return
	// does.
	Holds func(g *Guest, key string) bool
	// IsSetting is true if the key is not a device. When the key is missing, the block stays in state with its
	// attributes unset.
	IsSetting bool
	// IsPartial is true if the block holds only some fields of another block's device. Removing the block unsets
	// just those fields. If the device is missing, the block keeps its values.
	IsPartial bool
	// EnabledAttribute names the boolean attribute that says whether the device exists. If there is none, the block is
	// removed from state when its device is gone.
	EnabledAttribute string
	// FixMissing adjusts a block that was just read and whose device is missing from its slot.
	FixMissing func(g *Guest, block tfvalue.Object)
	// FixAfterRead adjusts a block that was just read and that has no slot.
	FixAfterRead func(g *Guest, block tfvalue.Object)

	// Exclusive is true if undeclared devices count as drift once any device of this kind is declared.
	Exclusive bool
	// IgnoreUndeclared reports whether an undeclared device is exempt from Exclusive.
	IgnoreUndeclared func(g *Guest, key string) bool
	// Stays reports whether a device stays on the guest when its block is removed.
	Stays func(g *Guest, key string) bool

	// Clears is true if removing a block without a slot unsets its attributes.
	Clears bool
	// ShowOnImport reports whether an import adds this block, which has no slot, to state. If it is nil, the block
	// is added when any of its attributes differs from the default.
	ShowOnImport func(*Guest) bool
}

// Indexed returns a [Block.Slot] for numbered keys: "usb0" for the first block, and so on.
func Indexed(family string) func(int) string {
	return func(position int) string { return family + strconv.Itoa(position) }
}

// Fixed returns a [Block.Slot] for a block that always uses the same key.
func Fixed(key string) func(int) string { return func(int) string { return key } }

func (b Block) hasSlot() bool { return b.Slot != nil || b.SlotAttribute != "" }

// Key returns the slot of the block at a position, or "" while that is unknown.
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

// Quirk describes how one attribute behaves differently from what its generated field implies. Prefer an
// option in generator_config.yml, such as absent or codec, where one fits.
type Quirk struct {
	// EmptyIfAbsent is true if a missing field reads as "" instead of the attribute's default. For any other
	// value, use the option absent.
	EmptyIfAbsent bool
	// Explicit is true if an empty default, such as 0 or false, must still be sent.
	Explicit bool
	// Accepts reports whether the engine turns the declared text into the actual one. It is for fields that
	// the engine fills in or completes. See [AcceptsGenerated].
	Accepts func(g *Guest, declared, actual string) bool
	// FillsSlot is true if the attribute has no wire path and holds the entire value of its block's key.
	FillsSlot bool
	// Canonical returns the same text for all texts with the same meaning, and "" for those that mean unset.
	Canonical func(string) string
	// Applies reports whether the device in a slot has the field at all.
	Applies func(key string) bool
	// DefaultOnClone is true if the default is also applied when a clone is created.
	DefaultOnClone bool
	// Read returns the value of an attribute or block that does not map to a single field. The guest type's
	// Diff must write it. Key is the slot of the enclosing block.
	Read func(g *Guest, key string, prior tftypes.Value) tftypes.Value
	// IsPlaceholder reports whether a declared value only asks the engine to choose one, as a blank MAC address
	// does. A refresh then stores the chosen value, and the plan keeps it.
	IsPlaceholder func(declared string) bool
	// Normalize is optional. It converts a text to the spelling that the engine requires.
	Normalize func(string) string
	// IgnoreSpelling is true if Read keeps a prior value only when it means the same as the engine's. A plan can
	// then ignore a change from one such value to another.
	IgnoreSpelling bool
}

// Compile combines the schema's fields with the blocks and quirks. It panics if a block or quirk matches no
// field, since that is a programming error.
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
		path, wirePath := joinPath(parent, field.Name), joinPath(parentWire, field.Wire)
		a := attribute{Field: field, quirk: l.Quirks[path], rule: l.Blocks[path], path: path}
		switch {
		case a.rule.hasSlot():
			a.children = l.compile(field.Fields, path, "", true)
		case field.Nesting != attr.Leaf:
			a.children = l.compile(field.Fields, path, wirePath, inSlot)
		case inSlot:
			a.wireField = wirePath
		default:
			a.key, a.wireField, _ = strings.Cut(wirePath, ".")
		}
		hasWireField := field.Nesting == attr.Leaf && field.Wire != "" && field.Mapped() && !field.Unread
		a.mapped = a.quirk.FillsSlot || hasWireField && a.quirk.Read == nil
		attributes[i] = a
	}
	return attributes
}

func joinPath(parent, name string) string {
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
		return Props{WholeValue: text}, nil
	}
	fields, err := format.Parse(text)
	props := make(Props, len(fields))
	for field, value := range fields {
		props[field], _ = wire.Of(value).Text()
	}
	return props, err
}

// merge returns a key's text with some fields set, or removed where they are "".
func (l *Layout) merge(key, text string, set Props) (string, error) {
	format, ok := l.Format(key)
	if whole, replaced := set[WholeValue]; replaced || !ok {
		return whole, nil
	}
	props, err := l.parse(key, text)
	if err != nil {
		return "", err
	}
	fields := wire.Object{}
	for _, source := range []Props{props, set} {
		for field, value := range source {
			fields[field] = value
			if value == "" {
				delete(fields, field)
			}
		}
	}
	if len(fields) == 0 {
		return "", nil
	}
	return format.Print(fields)
}

// equal reports whether two texts of a key have the same fields.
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
