package wire

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// Value is one field of an [Object]. The zero Value is an absent field.
type Value struct{ raw any }

// Of wraps a string, bool, int, int64, float64, json.Number or Object, or a slice of strings, Objects or
// Values.
func Of(raw any) Value {
	if v, ok := raw.(Value); ok {
		return v
	}
	return Value{raw}
}

// Absent reports whether the field is missing or null.
func (v Value) Absent() bool { return v.raw == nil }

// MarshalJSON implements [json.Marshaler].
func (v Value) MarshalJSON() ([]byte, error) { return json.Marshal(v.raw) }

// Text returns a scalar's text.
func (v Value) Text() (string, bool) {
	switch raw := v.raw.(type) {
	case string:
		return raw, true
	case json.Number:
		return string(raw), true
	case bool:
		return strconv.FormatBool(raw), true
	case int:
		return strconv.Itoa(raw), true
	case int64:
		return strconv.FormatInt(raw, 10), true
	case float64:
		return strconv.FormatFloat(raw, 'f', -1, 64), true

	}
	return "", false
}

// Int reads a scalar as an integer.
func (v Value) Int() (int64, bool) { return scalar(v, parseInt) }

// Float reads a scalar as a decimal.
func (v Value) Float() (float64, bool) { return scalar(v, parseFloat) }

// Bool reads a scalar as a boolean.
func (v Value) Bool() (value, ok bool) { return scalar(v, parseBool) }

func scalar[T any](v Value, parse func(string) (T, bool)) (value T, ok bool) {
	if text, isScalar := v.Text(); isScalar {
		return parse(text)
	}
	return value, false
}

// Object returns an object, or nil for any other value.
func (v Value) Object() Object {
	switch raw := v.raw.(type) {
	case Object:
		return raw
	case map[string]any:
		return raw
	}
	return nil
}

// List returns a list's items, or nil for any other value.
func (v Value) List() []Value {
	switch raw := v.raw.(type) {
	case []Value:
		return raw
	case []any:
		return values(raw)
	case []Object:
		return values(raw)
	case []string:
		return values(raw)
	}
	return nil
}

func values[T any](items []T) []Value {
	list := make([]Value, len(items))
	for i, item := range items {
		list[i] = Of(item)
	}
	return list
}

// Equal compares by meaning: 1 equals "1", at any depth.
func (v Value) Equal(other Value) bool {
	if text, ok := v.Text(); ok {
		otherText, ok := other.Text()
		return ok && text == otherText
	}
	if object := v.Object(); object != nil {
		equal := func(a, b any) bool { return Of(a).Equal(Of(b)) }
		return other.Object() != nil && maps.EqualFunc(object, other.Object(), equal)
	}
	if list := v.List(); list != nil {
		return other.List() != nil && slices.EqualFunc(list, other.List(), Value.Equal)
	}
	return other.Absent()
}
