package client

import (
	"fmt"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/spec"
)

// prepare returns the OpenAPI document that oapi-codegen reads. The extensions x-getters and
// x-request are for our templates.
func (c *catalog) prepare(doc *spec.Document, engine string, used *usage) settings {
	schemas := settings{}
	for name, model := range c.models {
		schemas[name] = c.modelSchema(model, used)
	}
	paths := map[string]settings{}
	for _, op := range c.operations {
		var declared []settings
		for _, name := range pathParameters(op.path) {
			declared = append(declared,
				settings{"name": name, "in": spec.InPath, "required": true, "schema": settings{"type": spec.String}})
		}
		if paths[op.path] == nil {
			paths[op.path] = settings{}
		}
		paths[op.path][strings.ToLower(op.method)] = settings{
			"operationId": op.name,
			"parameters":  declared,
			"responses":   settings{spec.Success: settings{"description": "OK"}},
			"x-request":   c.request(op, engine),
		}
	}
	components := settings{"schemas": schemas}
	return settings{"openapi": doc.OpenAPI, "info": doc.Info, "paths": paths, "components": components}
}

// getter is the data of a method that reads a field of a model that may be nil.
type getter struct {
	Field, Type string
	Dereference bool
}

func (c *catalog) modelSchema(model *spec.Schema, used *usage) settings {
	if model.Enum != nil {
		var names []string
		for _, value := range model.Enum {
			names = append(names, goName(value))
		}
		return settings{"type": spec.String, "enum": model.Enum, "x-enum-varnames": names}
	}
	extra := memberSchema(&spec.Schema{Type: spec.Object})
	extra["x-go-name"], extra["x-go-json-ignore"] = "Extra", true
	properties := settings{"~extra": extra} // The tilde makes it the last field.
	taken := map[string]bool{"Extra": true}
	getters := []getter{}
	for _, name := range slices.Sorted(maps.Keys(model.Properties)) {
		field := goName(name)
		for taken[field] {
			field += "Alt" // Proxmox VE has pairs such as max-workers and max_workers.
		}
		taken[field] = true
		member := model.Properties[name]
		property := memberSchema(member)
		property["x-go-name"] = field
		properties[name] = property
		if used.hasMember("Get" + field) {
			isEnum := member.Ref != "" && !c.isModel(member)
			getters = append(getters, getter{field, c.passedType(member), isScalar(member) || isEnum})
		}
	}
	return settings{"type": spec.Object, "properties": properties, "x-getters": getters}
}

func memberSchema(s *spec.Schema) settings {
	switch {
	case s != nil && s.Ref != "":
		return settings{"$ref": s.Ref}
	case s != nil && isScalar(s):
		return settings{"type": s.Type}
	case s != nil && s.Type == spec.Array:
		return settings{"type": s.Type, "items": memberSchema(s.Items)}
	}
	return settings{"x-go-type": goType(s), "x-go-type-skip-optional-pointer": true}
}

// request is the data of the function that builds a request. Each field is Go source.
type request struct {
	Inputs, Type, Path, Args string
	// Fields are those of the Call that hold parameters and the body.
	Fields []string
}

func (c *catalog) request(op *operation, engine string) request {
	inputs, args := pathInputs(op.path, engine)
	out := request{Path: strconv.Quote(op.path), Args: strings.Join(args, ", ")}
	if strings.HasPrefix(op.path, guestPrefix+"/") {
		out.Path = strings.Replace(out.Path, "{kind}", `" + string(guest.Kind) + "`, 1)
	} else if op.path == guestPrefix {
		out.Path = `"/nodes/{node}/" + string(kind)`
	}
	if op.body != nil {
		inputs = append(inputs, "body "+c.passedType(op.body))
		out.Fields = append(out.Fields, "Body: rest.Encode(body)")
	}
	if op.params != nil {
		inputs = append(inputs, "params ..."+goType(op.params))
	}
	switch {
	case engine == proxmox && op.params != nil:
		out.Fields = append(out.Fields, "Params: rest.Encode(params...)")
	case engine == proxmox:
		out.Fields = append(out.Fields, "Params: wire.Object{}")
	case op.params != nil:
		out.Fields = append(out.Fields, "Query: rest.Query(rest.Encode(params...))")
	}
	out.Inputs = strings.Join(inputs, ", ")
	switch {
	case op.isTask:
		out.Type = "Request[TaskID]"
	case op.isList:
		out.Type = fmt.Sprintf("ListRequest[%s]", c.passedType(op.result))
	default:
		out.Type = fmt.Sprintf("Request[%s]", c.passedType(op.result))
	}
	return out
}

// pathInputs returns a function's parameters for a path, and the expressions of the path's arguments.
func pathInputs(path, engine string) (inputs, args []string) {
	names := pathParameters(path)
	if engine == proxmox && strings.HasPrefix(path, guestPrefix+"/{vmid}") {
		inputs, args = []string{"guest Guest"}, []string{"guest.Node", "strconv.FormatInt(guest.ID, 10)"}
		names = names[3:]
	}
	for _, name := range names {
		variable := strings.ToLower(name[:1]) + goName(name)[1:]
		if name == "id" {
			variable = name
		} else if token.IsKeyword(variable) {
			variable += "Name"
		}
		switch {
		case path == guestPrefix && name == "kind":
			inputs = append(inputs, "kind GuestKind")
		case engine == proxmox && name == "vmid":
			inputs, args = append(inputs, "vmid int64"), append(args, "strconv.FormatInt(vmid, 10)")
		default:
			inputs, args = append(inputs, variable+" string"), append(args, variable)
		}
	}
	return inputs, args
}

var pathParameter = regexp.MustCompile(`\{([^}]+)\}`)

func pathParameters(path string) []string {
	var names []string
	for _, match := range pathParameter.FindAllStringSubmatch(path, -1) {
		names = append(names, match[1])
	}
	return names
}
