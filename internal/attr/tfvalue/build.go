package tfvalue

import (
	"math/big"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// String builds a string.
func String(s string) tftypes.Value { return tftypes.NewValue(tftypes.String, s) }

// OptionalString builds a string, or null for "".
func OptionalString(s string) tftypes.Value {
	if s == "" {
		return NullOf(tftypes.String)
	}
	return String(s)
}

// Bool builds a boolean.
func Bool(b bool) tftypes.Value { return tftypes.NewValue(tftypes.Bool, b) }

// Int builds a number.
func Int(n int64) tftypes.Value { return tftypes.NewValue(tftypes.Number, n) }

// Float builds the number that core would parse from f's shortest decimal form, so that 0.1 from the engine
// equals 0.1 from a configuration. NaN becomes null.
func Float(f float64) tftypes.Value {
	const corePrecision = 512
	number, _, err := big.ParseFloat(strconv.FormatFloat(f, 'f', -1, 64), 10, corePrecision, big.ToNearestEven)
	if err != nil {
		return NullOf(tftypes.Number)
	}
	return tftypes.NewValue(tftypes.Number, number)
}

// NullOf builds a null.
func NullOf(typ tftypes.Type) tftypes.Value { return tftypes.NewValue(typ, nil) }

// UnknownOf builds a value that is known only after apply.
func UnknownOf(typ tftypes.Type) tftypes.Value { return tftypes.NewValue(typ, tftypes.UnknownValue) }

// List builds a list or set. Without items it is empty, not null.
func List(typ tftypes.Type, items ...tftypes.Value) tftypes.Value {
	if items == nil {
		items = []tftypes.Value{}
	}
	return tftypes.NewValue(typ, items)
}

// Strings builds a list of strings.
func Strings(texts []string) tftypes.Value {
	items := make([]tftypes.Value, len(texts))
	for i, text := range texts {
		items[i] = String(text)
	}
	return List(tftypes.List{ElementType: tftypes.String}, items...)
}

// Objects builds a list or set of objects, such as a repeated block.
func Objects(typ tftypes.Type, objects ...Object) tftypes.Value {
	items := make([]tftypes.Value, len(objects))
	for i, object := range objects {
		items[i] = object.Value(ElementType(typ))
	}
	return List(typ, items...)
}

// ElementType returns the type of the elements of a list, set or map. It returns any other type unchanged.
func ElementType(typ tftypes.Type) tftypes.Type {
	switch t := typ.(type) {
	case tftypes.List:
		return t.ElementType
	case tftypes.Set:
		return t.ElementType
	case tftypes.Map:
		return t.ElementType
	}
	return typ
}

// AttributeType returns the type of an attribute of an object type, or of the objects in a collection type.
func AttributeType(typ tftypes.Type, name string) tftypes.Type {
	object, _ := ElementType(typ).(tftypes.Object)
	return object.AttributeTypes[name]
}

// UnknownToNull turns every unknown in v into null. State must not hold unknown values, even when an apply
// fails halfway.
func UnknownToNull(v tftypes.Value) tftypes.Value {
	switch {
	case v.IsFullyKnown():
		return v
	case !v.IsKnown():
		return NullOf(v.Type())
	}
	if object := AsObject(v); object != nil {
		for name, child := range object {
			object[name] = UnknownToNull(child)
		}
		return object.Value(v.Type())
	}
	var items []tftypes.Value
	for _, item := range AsList(v) {
		items = append(items, UnknownToNull(item))
	}
	return List(v.Type(), items...)
}
