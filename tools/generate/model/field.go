package model

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/spec"
)

// scope holds four schemas of one object: those of a create request, an update request, a read
// response and a list response. Any of them may be nil.
type scope [4]*spec.Schema

const (
	inCreate = iota
	inUpdate
)

// apiField is the field of the API description that a path leads to.
type apiField struct {
	schema *spec.Schema
	// path has the keys of list wrappers filled in, and item is what follows "[]".
	path, item string
	repeated   bool
	required   bool
	versions   []string
}

// object returns the schema that holds a value's fields: that of a list's
// elements, or of a property string's sub-keys.
func (a *api) object(s *spec.Schema) *spec.Schema {
	s = a.Resolve(s)
	switch {
	case s == nil:
		return nil
	case s.Type == spec.Array:
		return a.object(s.Items)
	case s.PropertyString != nil:
		return s.PropertyString
	}
	return s
}

// follow walks a path such as "cpu.topology.cores", "hosts[].id" or "net[n]".
// The result's schema is nil if there is no such field.
func (a *api) follow(object *spec.Schema, path string) apiField {
	path, item, inList := strings.Cut(path, "[].")
	m := apiField{schema: object, path: path, required: true}
	for name := range strings.SplitSeq(path, ".") {
		parent := a.object(m.schema)
		next := parent.Member(name)
		if family, ok := strings.CutSuffix(name, "[n]"); ok && parent != nil {
			next = parent.Indexed[family]
		}
		if next == nil {
			return apiField{}
		}
		m.required = m.required && slices.Contains(parent.Required, name)
		m.versions = intersect(m.versions, next.Versions)
		m.schema = a.Resolve(next)
	}
	if key := m.schema.List; key != "" {
		m.path, m.schema = m.path+"."+key, m.schema.Member(key)
	}
	m.repeated = m.schema.Type == spec.Array
	if m.repeated {
		m.schema = cmp.Or(a.Resolve(m.schema.Items), &spec.Schema{})
	}
	if inList {
		m.item, m.schema = item, a.follow(m.schema, item).schema
	}
	return m
}

func intersect(a, b []string) []string {
	if len(a) == 0 || len(b) == 0 {
		return slices.Concat(a, b)
	}
	return slices.DeleteFunc(slices.Clone(a), func(version string) bool { return !slices.Contains(b, version) })
}

// apiFields is one path followed in each object of a scope.
type apiFields [4]apiField

func (a *api) find(s scope, path string) (found apiFields) {
	for i, object := range s {
		if object != nil {
			found[i] = a.follow(object, path)
		}
	}
	return found
}

// best prefers the field of a request, because responses are described less precisely.
func (fields apiFields) best() apiField {
	for _, m := range fields {
		if m.schema != nil {
			return m
		}
	}
	return apiField{}
}

func (a *api) inside(fields apiFields) (s scope) {
	for i, m := range fields {
		s[i] = a.object(m.schema)
	}
	return s
}

// maxDepth bounds how many levels of nested objects are flattened into one name.
const maxDepth = 3

// leaves returns the path of each field that can be a plain attribute, by the
// name that it gets: cpu.topology.cores is cpu_topology_cores, and the link
// cluster is cluster_id. Lists of objects are left out, because only the entry can choose their nesting.
func (a *api) leaves(s scope) map[string]string {
	found := map[string]string{}
	for _, object := range slices.Backward(s[:]) {
		a.collect(found, object, "", 1)
	}
	return found
}

func (a *api) collect(found map[string]string, object *spec.Schema, parent string, depth int) {
	if object == nil || depth > maxDepth {
		return
	}
	embedded := depth > 1 && object.Member("href") != nil
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		described, path := object.Properties[name], join(".", parent, name)
		if described.Common || described.Alias != "" || strings.Contains(name, ".") ||
			embedded && slices.Contains([]string{"id", "name", "description", "comment"}, name) {
			continue
		}
		m := a.follow(object, name)
		switch inner := a.object(m.schema); {
		case inner.Type != spec.Object && len(inner.Properties) == 0:
			found[attributeName(path)] = path
		case m.repeated:
		case described.Link && inner.Member("id") != nil:
			found[attributeName(path)+"_id"] = path + ".id"
		default:
			a.collect(found, inner, path, depth+1)
		}
	}
}

// isOfEmbeddedObject reports whether a field belongs to another object that is embedded as a whole,
// such as the source VM of a template.
func (a *api) isOfEmbeddedObject(s scope, path string) bool {
	holder, rest, nested := strings.Cut(path, ".")
	return nested && rest != "id" && a.object(a.find(s, holder).best().schema).Member("href") != nil
}

var (
	wordBreak = regexp.MustCompile(`[^a-z0-9]+`)
	camelCase = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	// reserved names mean something else to core, or to the runtime.
	reserved = []string{
		"connection", "count", "depends_on", "for_each", "lifecycle", "provider", "provisioner", "timeouts",
	}
)

func attributeName(path string) string {
	name := wordBreak.ReplaceAllString(strings.ToLower(camelCase.ReplaceAllString(path, "${1}_$2")), "_")
	if slices.Contains(reserved, name) || name[0] < 'a' {
		return "engine_" + name
	}
	return name
}

// under reports whether a path is another or lies below it.
func under(path, above string) bool {
	return path == above || strings.HasPrefix(path, above+".") || strings.HasPrefix(path, above+"[].")
}
