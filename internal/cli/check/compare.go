package check

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/transport/wire"
	"github.com/virtform/virtform/spec"
)

// typeMismatches lists the fields of a response whose type differs from the spec's, each with its actual JSON type.
// The provider would read them as not set.
func typeMismatches(doc *spec.Document, schema *spec.Schema, response wire.Object) []string {
	found := typeMismatchesAt(doc, schema, wire.Of(response), "")
	slices.Sort(found)
	return slices.Compact(found)
}

func typeMismatchesAt(doc *spec.Document, schema *spec.Schema, v wire.Value, path string) (found []string) {
	if schema == nil || v.Absent() {
		return nil
	}
	for _, other := range schema.ByVersion {
		if other.Ref != schema.Ref || other.Type != schema.Type {
			return nil // The versions disagree, so any type may be right.
		}
	}
	schema = doc.Resolve(schema)
	if !hasType(v, schema.Type) {
		return []string{path + " (" + jsonType(v) + ")"}
	}
	for _, item := range v.List() {
		found = append(found, typeMismatchesAt(doc, schema.Items, item, path+"[]")...)
	}
	for name, field := range v.Object() {
		found = append(found, typeMismatchesAt(doc, schema.Properties[name], wire.Of(field), childPath(path, name))...)
	}
	return found
}

// hasType accepts every spelling of a scalar that the provider reads.
func hasType(v wire.Value, typeName string) (ok bool) {
	switch typeName {
	case spec.Object:
		ok = v.Object() != nil
	case spec.Array:
		ok = v.List() != nil
	case spec.Boolean:
		_, ok = v.Bool()
	case spec.Integer:
		_, ok = v.Int()
	case spec.Number:
		_, ok = v.Float()
	case spec.String:
		_, ok = v.Text()
	default:
		ok = true
	}
	return ok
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

// unknownFields lists the fields of v that are not in the schema.
func unknownFields(doc *spec.Document, schema *spec.Schema, v wire.Value, path string) (found []string) {
	if schema == nil {
		return nil
	}
	schema = doc.Resolve(schema)
	for _, item := range v.List() {
		found = append(found, unknownFields(doc, schema.Items, item, path+"[]")...)
	}
	// An object without described fields may be a map, whose keys are the user's data.
	if len(schema.Properties) == 0 {
		return found
	}
	object := v.Object()
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if field := schema.Member(name); field != nil {
			found = append(found, unknownFields(doc, field, wire.Of(object[name]), childPath(path, name))...)
		} else {
			found = append(found, childPath(path, name))
		}
	}
	return found
}

// fieldName matches the field names of both APIs, but not a path, an address, a login or a UUID.
var fieldName = regexp.MustCompile(`^[A-Za-z_][A-Za-z_-]{0,47}\d{0,3}([_-]?[A-Za-z][A-Za-z_-]{0,31})?$`)

// childPath joins a field's name to a path, unless the name looks like data.
func childPath(path, name string) string {
	if !fieldName.MatchString(name) {
		name = "*"
	}
	return strings.TrimPrefix(path+"."+name, ".")
}
