package tfvalue

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Object holds the attributes of an object, or the entries of a map, by name. In a nil Object, all are null.
type Object map[string]tftypes.Value

// Get returns the value at a dotted path. It steps into the first element of a list, so "cpu.cores" also works
// for a block. Everything below an unknown value is unknown.
func (o Object) Get(path string) tftypes.Value {
	name, rest, nested := strings.Cut(path, ".")
	v := o[name]
	if !nested {
		return v
	}
	if items := AsList(v); len(items) > 0 {
		v = items[0]
	}
	if Unknown(v) {
		return v
	}
	return Object(children(v)).Get(rest)
}

// Known reports whether the value at path is neither null nor unknown.
func (o Object) Known(path string) bool { return Known(o.Get(path)) }

// Unknown reports whether the value at path is known only after apply.
func (o Object) Unknown(path string) bool { return Unknown(o.Get(path)) }

// Null reports whether the value at path is null. In a configuration, that is
// an omitted attribute.
func (o Object) Null(path string) bool { return Null(o.Get(path)) }

// String reads the scalar at path as text.
func (o Object) String(path string) string { return AsText(o.Get(path)) }

// Int reads the number at path.
func (o Object) Int(path string) int64 { return AsInt(o.Get(path)) }

// Bool reads the boolean at path.
func (o Object) Bool(path string) bool { return AsBool(o.Get(path)) }

// Strings reads the list or set at path.
func (o Object) Strings(path string) []string { return AsStrings(o.Get(path)) }

// Objects reads the list or set of objects at path.
func (o Object) Objects(path string) []Object { return AsObjects(o.Get(path)) }

// Object reads the object or map at path, or the first element of the block
// there. It is nil when there is none.
func (o Object) Object(path string) Object {
	v := o.Get(path)
	if items := AsList(v); len(items) > 0 {
		v = items[0]
	}
	return AsObject(v)
}

// Value builds a value of an object or map type. Missing attributes of an object
// are null, and a nil Object is null as a whole.
func (o Object) Value(typ tftypes.Type) tftypes.Value {
	if o == nil {
		return NullOf(typ)
	}
	object, ok := typ.(tftypes.Object)
	if !ok {
		return tftypes.NewValue(typ, map[string]tftypes.Value(o))
	}
	all := make(map[string]tftypes.Value, len(object.AttributeTypes))
	for name, childType := range object.AttributeTypes {
		all[name] = o[name]
		if o[name].Type() == nil {
			all[name] = NullOf(childType)
		}
	}
	return tftypes.NewValue(typ, all)
}
