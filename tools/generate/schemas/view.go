package schemas

import (
	"github.com/getkin/kin-openapi/openapi3"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/tools/generate/model"
)

// view describes each type as codegen-openapi can read it: under the attributes'
// final names, with links as ids, and without envelopes, wrappers or cycles.
func view(p *model.Provider) *openapi3.T {
	doc := &openapi3.T{
		OpenAPI: "3.0.3",
		Info: &openapi3.Info{
			Title:   "The " + p.Name + " provider's view of its engine",
			Version: p.Versions[len(p.Versions)-1],
		},
		Paths: openapi3.NewPaths(), Components: &openapi3.Components{Schemas: openapi3.Schemas{}},
	}
	for _, t := range p.Types {
		object := objectSchema(t.Attributes)
		object.Description = t.Description
		doc.Components.Schemas[t.Label()] = object.NewRef()
		ref := openapi3.NewSchemaRef("#/components/schemas/"+t.Label(), object)
		response := openapi3.NewResponses(openapi3.WithStatus(200,
			&openapi3.ResponseRef{Value: openapi3.NewResponse().WithDescription("The object.").WithJSONSchemaRef(ref)}))
		item := &openapi3.PathItem{Get: &openapi3.Operation{Responses: response}}
		if !t.DataSource {
			body := &openapi3.RequestBodyRef{Value: openapi3.NewRequestBody().WithJSONSchemaRef(ref)}
			item.Post = &openapi3.Operation{Responses: response, RequestBody: body}
		}
		doc.Paths.Set("/"+t.Label(), item)
	}
	return doc
}

func objectSchema(attributes []*model.Attribute) *openapi3.Schema {
	object := openapi3.NewObjectSchema()
	for _, a := range attributes {
		object.WithProperty(a.Name, attributeSchema(a))
		if a.Mode == attr.Required {
			object.Required = append(object.Required, a.Name)
		}
	}
	return object
}

var collections = map[attr.Nesting]string{attr.List: "list", attr.Set: "set", attr.Map: "map"}

func attributeSchema(a *model.Attribute) *openapi3.Schema {
	var s *openapi3.Schema
	if a.Nesting == attr.Leaf {
		s = shapeSchema(a.Shape)
	} else {
		s = collectionSchema(collections[a.Nesting], objectSchema(a.Children))
	}
	s.Description = a.Description
	s.ReadOnly = a.Mode == attr.Computed
	s.WriteOnly = a.WriteOnly
	switch a.Shape {
	case model.String:
		s.Pattern = a.Pattern
		for _, value := range a.Enum {
			s.Enum = append(s.Enum, value)
		}
	case model.Int:
		s.Min, s.Max = a.Min, a.Max
	default:
	}
	return s
}

func shapeSchema(shape model.Shape) *openapi3.Schema {
	if collection, element := shape.Split(); collection != "" {
		return collectionSchema(collection, shapeSchema(element))
	}
	switch shape {
	case model.Int:
		return openapi3.NewInt64Schema()
	case model.Number:
		return openapi3.NewFloat64Schema()
	case model.Bool:
		return openapi3.NewBoolSchema()
	default:
		return openapi3.NewStringSchema()
	}
}

func collectionSchema(collection string, element *openapi3.Schema) *openapi3.Schema {
	switch collection {
	case "list":
		return openapi3.NewArraySchema().WithItems(element)
	case "set":
		return openapi3.NewArraySchema().WithItems(element).WithFormat("set")
	case "map":
		return openapi3.NewObjectSchema().WithAdditionalProperties(element)
	}
	return element
}

// openAPIConfig is generator_config.yml as codegen-openapi reads it: for one provider,
// with paths into the view and without our options.
type openAPIConfig struct {
	Provider    map[string]string                      `json:"provider"`
	Resources   map[string]map[string]openAPIOperation `json:"resources,omitempty"`
	DataSources map[string]map[string]openAPIOperation `json:"data_sources,omitempty"`
}

type openAPIOperation struct {
	Path   string `json:"path"`
	Method string `json:"method"`
}

func newOpenAPIConfig(provider string, types []*model.Type) openAPIConfig {
	config := openAPIConfig{
		Provider:    map[string]string{"name": provider},
		Resources:   map[string]map[string]openAPIOperation{},
		DataSources: map[string]map[string]openAPIOperation{},
	}
	for _, t := range types {
		path := "/" + t.Label()
		if t.DataSource {
			config.DataSources[t.Key] = map[string]openAPIOperation{"read": {path, "GET"}}
		} else {
			config.Resources[t.Key] = map[string]openAPIOperation{"create": {path, "POST"}, "read": {path, "GET"}}
		}
	}
	return config
}
