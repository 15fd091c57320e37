// Package tfvalue reads and builds protocol values directly. The framework's
// reflection over model structs is the largest cost of a plan, and generated
// schemas have no such structs.
//
// The readers return the zero value for a null, unknown or missing value; use
// [Known] or [Unknown] where the difference matters.
package tfvalue

import (
	"maps"
	"math/big"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Known reports whether v is neither missing, null nor unknown.
func Known(v tftypes.Value) bool { return v.Type() != nil && v.IsKnown() && !v.IsNull() }

// Unknown reports whether v is known only after apply.
func Unknown(v tftypes.Value) bool { return v.Type() != nil && !v.IsKnown() }

// Null reports whether v is null or missing.
func Null(v tftypes.Value) bool { return !Known(v) && !Unknown(v) }

func as[T any](v tftypes.Value) (result T) {
	if Known(v) && v.As(&result) != nil {
		var zero T
		return zero
	}
	return result
}

// AsString reads a string.
func AsString(v tftypes.Value) string { return as[string](v) }

// AsBool reads a boolean.
func AsBool(v tftypes.Value) bool { return as[bool](v) }

// AsInt reads a number, dropping its fraction.
func AsInt(v tftypes.Value) int64 {
	number := as[big.Float](v)
	n, _ := number.Int64()
	return n
}

// AsFloat reads a number.
func AsFloat(v tftypes.Value) float64 {
	number := as[big.Float](v)
	f, _ := number.Float64()
	return f
}

// AsText formats a string, number or boolean as text.
func AsText(v tftypes.Value) string {
	switch {
	case !Known(v):
		return ""
	case v.Type().Is(tftypes.Bool):
		return strconv.FormatBool(AsBool(v))
	case v.Type().Is(tftypes.Number):
		if number := as[big.Float](v); number.IsInt() {
			return number.Text('f', 0)
		}
		return strconv.FormatFloat(AsFloat(v), 'f', -1, 64)
	}
	return AsString(v)
}

// AsList reads a list or set. The slice belongs to v, so callers must not change it.
func AsList(v tftypes.Value) []tftypes.Value {
	// Object.Get tries every object as a list, and As is slow to format its error.
	switch v.Type().(type) {
	case tftypes.Object, tftypes.Map:
		return nil
	}
	return as[[]tftypes.Value](v)
}

// AsStrings reads a list or set of scalars.
func AsStrings(v tftypes.Value) []string {
	var texts []string
	for _, item := range AsList(v) {
		texts = append(texts, AsText(item))
	}
	return texts
}

// AsObject reads an object or a map into a copy that may be changed. It is nil
// when v is not known.
func AsObject(v tftypes.Value) Object { return maps.Clone(children(v)) }

func children(v tftypes.Value) map[string]tftypes.Value { return as[map[string]tftypes.Value](v) }

// AsObjects reads a list or set of objects, such as a repeated block.
func AsObjects(v tftypes.Value) []Object {
	var objects []Object
	for _, item := range AsList(v) {
		objects = append(objects, AsObject(item))
	}
	return objects
}
