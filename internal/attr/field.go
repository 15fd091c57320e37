// Package attr describes a type's attributes, and how each maps to a field of the engine's API documents. It
// holds the codecs, the comparison of values and the planning pass that plain resources and guests share.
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
	// Inherited attributes keep the engine's value when omitted, with no diff and no write.
	Inherited Mode = iota
	// Required attributes cannot be omitted.
	Required
	// Clears attributes are unset on the engine when omitted.
	Clears
	// Computed attributes are read-only.
	Computed
)

// Nesting is the shape of an attribute that holds objects.
type Nesting int

// These are the shapes. A Leaf holds no objects: it is a scalar or a collection of scalars.
const (
	Leaf Nesting = iota
	Single
	List
	Set
	Map
)

// Kind is the JSON type of an API field's scalars.
type Kind int

// These are the JSON types.
const (
	Text Kind = iota
	Integer
	Decimal
	Boolean
)

// Field maps one Terraform attribute to one field of the engine's API document.
type Field struct {
	Name string
	// Type is the attribute's type.
	Type tftypes.Type
	Mode Mode
	// Default is planned for an omitted attribute, and read for an absent API field.
	Default tftypes.Value
	// Absent is the value that the engine assumes for an absent API field, if that differs from Default.
	Absent string
	// Exact is true if 0 or false means something different from an absent API field.
	Exact bool

	// Wire is the API field's path, relative to its parent's. It is empty for an object that only groups
	// attributes, and for a Local field.
	Wire string
	// ReadWire is the API field's path in responses, if that differs from Wire.
	ReadWire string
	Kind     Kind
	// Repeated is true if the API field is a list.
	Repeated bool
	// Item is the path of the value inside each of the list's objects.
	Item string
	// Codec names the conversion between the attribute and the API field; see [CheckCodec].
	Codec string
	// Collection is set if the API keeps the list in a sub-collection instead of in the object.
	Collection *Collection

	Nesting Nesting
	Block   bool
	// One is true for a list or set block that holds at most one object.
	One bool
	// Key is the child that identifies an element of a list or set.
	Key    string
	Fields Fields

	// Local fields are not fields of the engine's object, and are never read from it. They control the
	// provider, or are arguments of a single request.
	Local bool
	// ByHand fields are sent to the engine or read from it by their resource's own code.
	ByHand bool
	// Unread fields are never reported by the engine, so state keeps them.
	Unread bool
	// Path fields are part of an operation's path, so a response may leave them out.
	Path bool
	// Replace is true if a change forces a replacement.
	Replace bool
	// NoCreate and NoUpdate are true if that operation does not accept the API field.
	NoCreate, NoUpdate bool
	// Always is true if every update must send the API field.
	Always bool
	// Needs lists the conditions under which the engine accepts a value.
	Needs []Requirement
	// RequiredToCreate is true if the value may be omitted only for an object that already exists.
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
	// Secret is true if the attributes <name>_wo and <name>_wo_version can supply the value instead.
	Secret bool

	// Cost says how a change affects a running guest. The guest's driver interprets the value.
	Cost string
	// Versions lists the engine versions that have the API field. It is nil if all do.
	Versions []string
}

// Mapped reports whether this package converts the field to and from the engine's documents.
func (f Field) Mapped() bool { return !f.Local && !f.ByHand }

// Collection is a sub-collection of an object in the API. Its items are added and removed one by one.
type Collection struct {
	// Segment is appended to the object's path.
	Segment string
	// Seed is the id of an item to send with the create, if the engine requires one.
	Seed string
	// Emptied is true if the items must be removed before the object can be deleted.
	Emptied bool
}

// Fields are the attributes of one object.
type Fields []Field

// Get returns the field at a dotted path. It panics if there is none: fields are generated and callers pass
// constants, so that is a programming error.
func (fs Fields) Get(path string) Field {
	f, ok := fs.Find(path)
	if !ok {
		panic("attr: no field " + path)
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

// Where returns the fields for which keep is true.
func (fs Fields) Where(keep func(Field) bool) Fields {
	var kept Fields
	for _, f := range fs {
		if keep(f) {
			kept = append(kept, f)
		}
	}
	return kept
}

// ObjectType returns the type of an object with these attributes.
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

// None returns the value of an omitted field. That is null for blocks too, because the framework converts
// between core's empty list and null.
func (f Field) None() tftypes.Value { return tfvalue.NullOf(f.Type) }

// Objects returns the objects in a value of a single, list or set field.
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

// Versioned reports whether some engine version in the spec lacks one of the fields, at any depth.
func (fs Fields) Versioned() bool { return slices.ContainsFunc(fs, Field.Versioned) }

// Versioned reports whether some engine version in the spec lacks the field or one of its children.
func (f Field) Versioned() bool { return f.Versions != nil || f.Fields.Versioned() }
