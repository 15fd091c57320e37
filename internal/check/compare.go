package check

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/wire"
	"github.com/virtform/virtform/spec"
)

// misfits names the members of an answer that its model cannot take, each with
// its JSON type. The decoder's own error may quote a value and stops at the
// first, so each member is decoded alone instead.
func misfits(doc wire.Object, newModel func() any) []string {
	if newModel() == nil {
		return nil
	}
	found := narrow(wire.Of(doc), "", func(v wire.Value) bool { return v.Object().Into(newModel()) == nil })
	slices.Sort(found)
	return slices.Compact(found)
}

// narrow finds the smallest parts of v that fail. Fits tries a value in the place of v.
func narrow(v wire.Value, path string, fits func(wire.Value) bool) (found []string) {
	if fits(v) {
		return nil
	}
	if object := v.Object(); object != nil && fits(wire.Of(wire.Object{})) {
		for name, member := range object {
			alone := func(v wire.Value) bool { return fits(wire.Of(wire.Object{name: v})) }
			found = append(found, narrow(wire.Of(member), below(path, name), alone)...)
		}
	}
	if items := v.List(); len(items) > 0 && fits(wire.Of([]any{})) {
		for _, item := range items {
			found = append(found, narrow(item, path+"[]", func(v wire.Value) bool { return fits(wire.Of([]any{v})) })...)
		}
	}
	if len(found) == 0 {
		return []string{path + " (" + jsonType(v) + ")"}
	}
	return found
}

func jsonType(v wire.Value) string {
	text, err := v.MarshalJSON()
	if err != nil {
		return "not JSON"
	}
	switch text[0] {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "a string"
	case 't', 'f':
		return "a boolean"
	}
	return "a number"
}

// undescribed names the members of v that the schema lacks.
func undescribed(doc *spec.Document, schema *spec.Schema, v wire.Value, path string) (found []string) {
	if schema == nil {
		return nil
	}
	schema = doc.Resolve(schema)
	for _, item := range v.List() {
		found = append(found, undescribed(doc, schema.Items, item, path+"[]")...)
	}
	// An object that is described without members may be a map, keyed by the engine's data.
	if len(schema.Properties) == 0 {
		return found
	}
	object := v.Object()
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if member := schema.Member(name); member != nil {
			found = append(found, undescribed(doc, member, wire.Of(object[name]), below(path, name))...)
		} else {
			found = append(found, below(path, name))
		}
	}
	return found
}

// memberName matches what both APIs call members, and no path, address, login or UUID.
var memberName = regexp.MustCompile(`^[A-Za-z_][A-Za-z_-]{0,47}\d{0,3}([_-]?[A-Za-z][A-Za-z_-]{0,31})?$`)

// below joins a member's name to a path, unless the name looks like data.
func below(path, name string) string {
	if !memberName.MatchString(name) {
		name = "*"
	}
	return strings.TrimPrefix(path+"."+name, ".")
}
