package client

import (
	"strings"

	"github.com/virtform/virtform/spec"
)

// enumFormat keeps an enum a plain string type: oapi-codegen writes constants of no other.
const enumFormat = "enum"

// input is the document that oapi-codegen reads.
type input struct {
	OpenAPI    string                          `json:"openapi"`
	Info       spec.Info                       `json:"info"`
	Paths      map[string]map[string]operation `json:"paths"`
	Components spec.Components                 `json:"components"`
}

type operation struct {
	ID string `json:"operationId"`
	// Answer names the answer's model. Templates can read an operation's summary.
	Answer     string                   `json:"summary,omitempty"`
	Parameters []*spec.Parameter        `json:"parameters,omitempty"`
	Responses  map[string]*spec.Payload `json:"responses"`
}

// prepare reduces the document to what Go code needs, and names inline bodies
// and answers after their operation, so that they become models.
func prepare(doc *spec.Document) input {
	models := map[string]*spec.Schema{}
	for name, schema := range doc.Components.Schemas {
		models[name] = shape(schema)
		if schema.Enum != nil {
			models[name].Enum, models[name].Format = schema.Enum, enumFormat
		}
	}
	model := func(name string, schema *spec.Schema) string {
		switch {
		case schema == nil:
			return ""
		case schema.Ref != "":
			return schema.RefName()
		case len(schema.Properties)+len(schema.Indexed) == 0:
			return ""
		}
		models[name] = shape(schema)
		return name
	}
	paths := map[string]map[string]operation{}
	for _, op := range doc.Operations() {
		model(op.ID+"Body", op.Body())
		out := operation{ID: op.ID, Responses: map[string]*spec.Payload{spec.Success: {Description: "OK"}}}
		out.Answer = model(op.ID+"Answer", op.Answer())
		for _, p := range op.Parameters {
			if p.In == spec.InPath {
				out.Parameters = append(out.Parameters, &spec.Parameter{Name: p.Name, In: p.In, Required: true, Schema: shape(p.Schema)})
			}
		}
		if paths[op.Path] == nil {
			paths[op.Path] = map[string]operation{}
		}
		paths[op.Path][strings.ToLower(op.Method)] = out
	}
	return input{OpenAPI: doc.OpenAPI, Info: doc.Info, Paths: paths, Components: spec.Components{Schemas: models}}
}

// shape keeps only the types. A member that some version gives another type
// gets none, so that every version's answer decodes.
func shape(s *spec.Schema) *spec.Schema {
	if s == nil {
		return nil
	}
	for _, other := range s.ByVersion {
		if other.Ref != s.Ref || other.Type != s.Type {
			return &spec.Schema{}
		}
	}
	out := &spec.Schema{Ref: s.Ref, Type: s.Type, Items: shape(s.Items), Properties: map[string]*spec.Schema{}}
	for name, member := range s.Properties {
		out.Properties[name] = shape(member)
	}
	if len(s.Indexed) > 0 {
		out.AdditionalProperties = new(true)
	}
	return out
}
