package ovirt

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/spec"
)

// model is the API as one engine version describes it.
type model struct {
	shapes map[string]*shape
	// paths has the methods of each path, written with {} for an id.
	paths map[string]spec.PathItem
	// below maps an object's path to the collections and actions that it links to.
	below map[string]relations
}

type relations struct{ collections, actions []string }

// shape is a type of the API: a struct (fields), a list (items) or a scalar.
type shape struct {
	name   string
	fields map[string]property
	// listKey is set on a struct that only wraps a list.
	listKey string
	// unsupportedFields lists the fields that only other versions have.
	unsupportedFields []string
	items             *shape
	scalar            scalarType
	enum              []string
}

type property struct {
	shape *shape
	link  bool
}

type scalarType int

const (
	scalarString scalarType = iota + 1
	scalarEnum
	scalarBoolean
	scalarInteger
	scalarDecimal
	scalarDate
)

var pathParameter = regexp.MustCompile(`\{[^}]*\}`)

func newModel(union *spec.Document, version string) *model {
	m := &model{shapes: map[string]*shape{}, paths: map[string]spec.PathItem{}, below: map[string]relations{}}
	api := union.At(version)
	for name := range api.Components.Schemas {
		m.shapes[name] = &shape{name: name}
	}
	for name, schema := range api.Components.Schemas {
		s := m.describe(m.shapes[name], schema)
		for field := range union.Components.Schemas[name].Properties {
			if schema.Properties[field] == nil {
				s.unsupportedFields = append(s.unsupportedFields, field)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(api.Paths)) {
		m.addPath(strings.TrimSuffix(pathParameter.ReplaceAllString(path, "{}"), "/"), api.Paths[path])
	}
	return m
}

func (m *model) shapeFor(schema *spec.Schema) *shape {
	if schema.Ref != "" {
		return m.shapes[schema.RefName()]
	}
	return m.describe(&shape{}, schema)
}

func (m *model) describe(s *shape, schema *spec.Schema) *shape {
	switch {
	case schema.Type == spec.Object:
		s.fields, s.listKey = map[string]property{}, schema.List
		for name, field := range schema.Properties {
			s.fields[name] = property{shape: m.shapeFor(field), link: field.Link}
		}
	case schema.Type == spec.Array:
		s.items = m.shapeFor(schema.Items)
	case schema.Enum != nil:
		s.scalar, s.enum = scalarEnum, schema.Enum
	case schema.NamedFormat == "date":
		s.scalar = scalarDate
	default:
		types := map[string]scalarType{spec.Boolean: scalarBoolean, spec.Integer: scalarInteger, spec.Number: scalarDecimal}
		s.scalar = cmp.Or(types[schema.Type], scalarString)
	}
	return s
}

func (m *model) addPath(template string, methods spec.PathItem) {
	m.paths[template] = methods
	cut := strings.LastIndex(template, "/")
	if cut < 0 || strings.HasSuffix(template, "{}") {
		return
	}
	owner, segment := template[:cut], template[cut+1:]
	below := m.below[owner]
	if methods["get"] != nil {
		below.collections = append(below.collections, segment)
	} else {
		below.actions = append(below.actions, segment)
	}
	m.below[owner] = below
}

func (m *model) hasPath(template string) bool { return m.paths[template] != nil }

func (m *model) hasOperation(method, template string) bool {
	return m.paths[template][strings.ToLower(method)] != nil
}

func (m *model) shapeOf(k *kind) *shape { return m.shapes[cmp.Or(k.schema, pascal(k.element))] }

// dropUnsupported removes the defaults that this version does not know.
func (s *shape) dropUnsupported(d doc) {
	d.drop(s.unsupportedFields...)
	for name, value := range d {
		if inner, ok := value.(doc); ok && s.fields[name].shape != nil {
			s.fields[name].shape.dropUnsupported(inner)
		}
	}
}
