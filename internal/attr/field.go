// Package attr describes a type's attributes, and how each maps to a field of the engine's documents.
// It holds the codecs, the comparison of values and the planning pass that plain resources and guests share.
package attr

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// Mode says who decides an attribute's value.
type Mode int

const (
	// Inherited attributes are the engine's when omitted: no diff and no write.
	Inherited Mode = iota
	// Required attributes cannot be omitted.
	Required
	// Clears attributes are unset on the engine when omitted.
	Clears
	// Computed attributes are only reported.
	Computed
)

// Nesting is the shape of an attribute that holds objects.
type Nesting int

// The shapes. A block is a list or set, or else one object.
const (
	Leaf Nesting = iota
	Single
	List
	Set
	Map
)

// Kind is the type of a member's scalars on the wire.
type Kind int

// The kinds.
const (
	Text Kind = iota
	Integer
	Decimal
	Boolean
)

// Field maps one attribute to one member of the engine's document.
type Field struct {
	Name string
	// Type is the attribute's type.
	Type tftypes.Type
	Mode Mode
	// Default is planned for an omitted attribute, and read for an absent member.
	Default tftypes.Value
	// Absent is the member that the engine assumes when it has none, where that is
	// not the default.
	Absent string
	// Exact is whether 0 or false means something else than an absent member.
	Exact bool

	// Wire is the member's path below the parent's. It is empty for an object that
	// only groups attributes, and for a Local field.
	Wire string
	// ReadWire is the member's path in answers, where that differs.
	ReadWire string
	Kind     Kind
	// Repeated is whether the member is a list.
	Repeated bool
	// Item is the path of the value inside each of the list's objects.
	Item string
	// Codec names the conversion between attribute and member; see [CheckCodec].
	Codec string
	// Collection is set where the list is kept apart from the object.
	Collection *Collection

	Nesting Nesting
	Block   bool
	// One is whether a list or set block stands for a single object.
	One bool
	// Key is the child that identifies an element of a list or set.
	Key    string
	Fields Fields

	// Local fields only steer the provider, and are neither sent nor read.
	Local bool
	// ByHand fields are sent to the engine or read from it, but by their resource's own code.
	ByHand bool
	// Unread fields are never reported by the engine, so state keeps them.
	Unread bool
	// Path fields fill an operation's path, so an answer need not repeat them.
	Path bool
	// Replace is whether a change needs another object.
	Replace bool
	// NoCreate and NoUpdate say which operation does not take the member.
	NoCreate, NoUpdate bool
	// Always is whether every update must carry the member.
	Always bool
	// Needs lists the conditions under which the engine takes a value.
	Needs []Requirement
	// RequiredToCreate is true when only an object that already exists can do without the value.
	RequiredToCreate bool
	// CreateOnly is true when no update can change the value, and a change must fail the plan.
	CreateOnly bool
	// ReplaceToUnset is true when an update can change the value but not remove it.
	ReplaceToUnset bool
	// Merged is true for a map to which the engine adds keys, and from which it removes none.
	Merged bool
	// Volatile computed fields may change with any update.
	Volatile bool
	// Unordered lists keep their prior order when only that differs.
	Unordered bool
	// WriteOnly fields are in neither plan nor state.
	WriteOnly bool
	// Secret is whether siblings <name>_wo and <name>_wo_version can supply the value.
	Secret bool

	// Cost is what a change costs a running guest. Its overlay gives the word meaning.
	Cost string
	// Versions lists the engine versions that have the member; nil means all.
	Versions []string
}

// Mapped reports whether this package converts the field to and from the engine's documents.
func (f Field) Mapped() bool { return !f.Local && !f.ByHand }

// Collection is a list below an object, whose items are added and removed one by one.
type Collection struct {
	// Segment follows the object's path.
	Segment string
	// Seed is the id of an item for the create to carry, where it must have one.
	Seed string
	// Emptied is whether the object can be deleted only without items.
	Emptied bool
}

// Fields are the attributes of one object.
type Fields []Field

// Get finds a field by its dotted path. It panics when there is none, since
// fields are generated and the path is a constant of the caller's.
func (fs Fields) Get(path string) Field {
	f, ok := fs.Find(path)
	if !ok {
		panic("generic: no field " + path)
	}
	return f
}

// Find looks for a field by its dotted path.
func (fs Fields) Find(path string) (Field, bool) {
	name, rest, nested := strings.Cut(path, ".")
	for i := range fs {
		switch {
		case fs[i].Name != name:
		case nested:
			return fs[i].Fields.Find(rest)
		default:
			return fs[i], true
		}
	}
	return Field{}, false
}

// Where keeps the fields that pass a test.
func (fs Fields) Where(keep func(Field) bool) Fields {
	var kept Fields
	for _, f := range fs {
		if keep(f) {
			kept = append(kept, f)
		}
	}
	return kept
}

// ObjectType is the type of an object with these attributes.
func (fs Fields) ObjectType() tftypes.Object {
	types := make(map[string]tftypes.Type, len(fs))
	for _, f := range fs {
		types[f.Name] = f.Type
	}
	return tftypes.Object{AttributeTypes: types}
}

// Bind derives the types of nested fields from their children.
func (fs Fields) Bind() {
	for i := range fs {
		f := &fs[i]
		f.Fields.Bind()
		switch f.Nesting {
		case Leaf:
		case Single:
			f.Type = f.Fields.ObjectType()
		case List:
			f.Type = tftypes.List{ElementType: f.Fields.ObjectType()}
		case Set:
			f.Type = tftypes.Set{ElementType: f.Fields.ObjectType()}
		case Map:
			f.Type = tftypes.Map{ElementType: f.Fields.ObjectType()}
		}
	}
}

// single reports whether the field holds at most one object.
func (f Field) single() bool { return f.Nesting == Single || f.One }

// None is the value of the field when it is left out. That is null for blocks
// too: the framework turns core's empty list into null, and back.
func (f Field) None() tftypes.Value { return tfvalue.NullOf(f.Type) }

// Objects gives the objects in a value of a single, list or set field.
func (f Field) Objects(v tftypes.Value) []tfvalue.Object {
	if f.Nesting == Single && tfvalue.Known(v) {
		return []tfvalue.Object{tfvalue.AsObject(v)}
	}
	return tfvalue.AsObjects(v)
}

// Value builds a value of a single, list or set field from its objects.
func (f Field) Value(objects ...tfvalue.Object) tftypes.Value {
	if f.Nesting == Single {
		return first(objects).Value(f.Type)
	}
	if f.Block && len(objects) == 0 {
		return f.None()
	}
	return tfvalue.Objects(f.Type, objects...)
}

func first[T any](items []T) (item T) {
	if len(items) > 0 {
		item = items[0]
	}
	return item
}

func join(parent, name string) string {
	if parent == "" || name == "" {
		return parent + name
	}
	return parent + "." + name
}

// Versioned reports whether some described version lacks one of the fields, at any depth.
func (fs Fields) Versioned() bool { return slices.ContainsFunc(fs, Field.Versioned) }

func (f Field) Versioned() bool { return f.Versions != nil || f.Fields.Versioned() }
