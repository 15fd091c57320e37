package client

import (
	"maps"
	"net/http"
	"regexp"
	"strings"

	"github.com/virtform/virtform/spec"
)

// catalog holds all that could be generated for an engine, by Go name.
type catalog struct {
	// models holds objects and enums. Their members are scalars, lists and references.
	models     map[string]*spec.Schema
	operations map[string]*operation
}

// operation describes the function that builds one request.
type operation struct {
	name, method, path string
	// params, body and result are nil where the operation has none. The result of a list is its item.
	params, body, result *spec.Schema
	isList, isTask       bool
}

func newCatalog(doc *spec.Document, engine string) *catalog {
	c := &catalog{models: map[string]*spec.Schema{}, operations: map[string]*operation{}}
	for name, schema := range doc.Components.Schemas {
		if schema.Enum != nil {
			c.models[name] = &spec.Schema{Type: spec.String, Enum: schema.Enum}
		} else {
			c.addModel(name, schema)
		}
	}
	for _, op := range doc.Operations() {
		if engine != proxmox {
			c.addOvirt(doc, op)
			continue
		}
		c.addProxmox(op.ID, op.Path, op, parameters(op), op.Answer().Member("data"))
		twin := doc.Operation(op.Method, strings.Replace(op.Path, vmPrefix, containerPrefix, 1))
		if strings.HasPrefix(op.Path, vmPrefix) && twin != nil {
			name := strings.Replace(op.ID, "Qemu", "Guest", 1)
			path := strings.Replace(op.Path, vmPrefix, guestPrefix, 1)
			data := union(op.Answer().Member("data"), twin.Answer().Member("data"))
			c.addProxmox(name, path, op, union(parameters(op), parameters(twin)), data)
		}
	}
	return c
}

// Where both kinds of Proxmox guest have an operation, a third one serves either kind.
const (
	vmPrefix        = "/nodes/{node}/qemu"
	containerPrefix = "/nodes/{node}/lxc"
	guestPrefix     = "/nodes/{node}/{kind}"
)

func (c *catalog) addOvirt(doc *spec.Document, op *spec.Operation) {
	out := &operation{name: op.ID, method: op.Method, path: op.Path}
	query := &spec.Schema{Type: spec.Object, Properties: map[string]*spec.Schema{}}
	for _, p := range op.Parameters {
		if p.In == spec.InQuery {
			query.Properties[p.Name] = p.Schema
		}
	}
	if len(query.Properties) > 0 {
		out.params = c.addModel(op.ID+"Params", query)
	}
	out.body = c.simplify(op.ID+"Body", op.Body())
	result := op.Answer()
	if wrapper := doc.Resolve(result); op.Method == http.MethodGet && wrapper != nil && wrapper.List != "" {
		result, out.isList = wrapper.Properties[wrapper.List].Items, true
	}
	out.result = c.simplify(op.ID+"Result", result)
	if out.result == nil {
		out.result = &spec.Schema{Type: spec.Object}
	}
	c.operations[op.ID] = out
}

func (c *catalog) addProxmox(name, path string, op *spec.Operation, params, data *spec.Schema) {
	out := &operation{name: name, method: op.Method, path: path, isTask: op.Task}
	if len(params.Properties) > 0 {
		out.params = c.addModel(name+"Params", params)
	}
	out.isList = op.Method == http.MethodGet && data != nil && data.Type == spec.Array &&
		(data.Items == nil || data.Items.Type == spec.Object || data.Items.Type == "")
	switch {
	case !out.isList:
		out.result = c.simplify(name+"Result", data)
	case data.Items != nil && data.Items.Type == spec.Object:
		out.result = c.simplify(name+"Item", data.Items)
	default:
		out.result = &spec.Schema{Type: spec.Object}
	}
	c.operations[name] = out
}

// addModel files an object under a name, and returns the reference to it.
func (c *catalog) addModel(name string, object *spec.Schema) *spec.Schema {
	model := &spec.Schema{Type: spec.Object, Properties: map[string]*spec.Schema{}}
	for member, schema := range object.Properties {
		model.Properties[member] = c.simplify(name+goName(member), schema)
	}
	c.models[name] = model
	return spec.RefTo(name)
}

// simplify keeps only a schema's type, and makes a model with this name of an inline object.
// A member that some version gives another type gets none.
func (c *catalog) simplify(name string, s *spec.Schema) *spec.Schema {
	if s == nil {
		return nil
	}
	for _, other := range s.ByVersion {
		if other.Ref != s.Ref || other.Type != s.Type {
			return &spec.Schema{}
		}
	}
	if len(s.Properties) > 0 {
		return c.addModel(name, s)
	}
	return &spec.Schema{Ref: s.Ref, Type: s.Type, Items: c.simplify(name, s.Items)}
}

// union returns a schema with the members of both. Scalars of two types become text.
func union(a, b *spec.Schema) *spec.Schema {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	case a.Type != b.Type && isScalar(a) && isScalar(b):
		return &spec.Schema{Type: spec.String}
	case a.Type != b.Type:
		return &spec.Schema{}
	}
	both := &spec.Schema{Type: a.Type, Items: union(a.Items, b.Items), Properties: map[string]*spec.Schema{}}
	maps.Copy(both.Properties, a.Properties)
	for name, member := range b.Properties {
		both.Properties[name] = union(a.Properties[name], member)
	}
	return both
}

var scalarTypes = map[string]string{
	spec.String: "string", spec.Boolean: "bool", spec.Integer: "int64", spec.Number: "float64",
}

func isScalar(s *spec.Schema) bool { return scalarTypes[s.Type] != "" }

// goType returns the type of a value of a simplified schema.
func goType(s *spec.Schema) string {
	switch {
	case s == nil:
		return "wire.Value"
	case s.Ref != "":
		return s.RefName()
	case s.Type == spec.Array:
		return "[]" + goType(s.Items)
	case s.Type == spec.Object:
		return "wire.Object"
	case isScalar(s):
		return scalarTypes[s.Type]
	}
	return "wire.Value"
}

// isModel reports whether a schema refers to a struct, which functions pass by pointer.
func (c *catalog) isModel(s *spec.Schema) bool {
	return s != nil && s.Ref != "" && c.models[s.RefName()].Enum == nil
}

func (c *catalog) passedType(s *spec.Schema) string {
	if c.isModel(s) {
		return "*" + goType(s)
	}
	return goType(s)
}

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

// goName returns the exported name of a member or an enum's value: "vm_id" becomes "VmID".
func goName(member string) string {
	var name strings.Builder
	for i, part := range word.FindAllString(member, -1) {
		if i == 0 && part[0] <= '9' {
			name.WriteString("N")
		}
		if part == "id" {
			part = "ID"
		}
		name.WriteString(strings.ToUpper(part[:1]) + part[1:])
	}
	return name.String()
}
