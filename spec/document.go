package spec

import (
	"maps"
	"slices"
	"strings"
)

// Document is the part of OpenAPI 3.0 that the engines' APIs need.
type Document struct {
	OpenAPI string `json:"openapi"`
	Info    Info   `json:"info"`
	// Versions lists every version: releases from oldest to newest, then vendors' builds.
	Versions   Versions            `json:"x-versions"`
	Servers    []Server            `json:"servers,omitempty"`
	Paths      map[string]PathItem `json:"paths"`
	Components Components          `json:"components"`
}

// Info names the API.
type Info struct {
	Title   string `json:"title"`
	Version string `json:"version"`
}

// Server holds the prefix of every path.
type Server struct {
	URL string `json:"url"`
}

// Components holds the named schemas.
type Components struct {
	Schemas map[string]*Schema `json:"schemas,omitempty"`
}

// PathItem holds a path's operations by lower-case HTTP method.
type PathItem map[string]*Operation

// Operation is one method on one path.
type Operation struct {
	Method string `json:"-"` // upper case
	Path   string `json:"-"`

	ID       string   `json:"operationId,omitempty"`
	Versions Versions `json:"x-versions,omitempty"`
	Traits
	// ByVersion holds the traits of the versions that differ from those above.
	ByVersion   map[string]Traits   `json:"x-by-version,omitempty"`
	Parameters  []*Parameter        `json:"parameters,omitempty"`
	RequestBody *Payload            `json:"requestBody,omitempty"`
	Responses   map[string]*Payload `json:"responses,omitempty"`
}

// Traits is what an engine says about an operation beyond its input and response.
type Traits struct {
	// Service and ServiceMethod name an oVirt operation in the engine's model.
	Service       string `json:"x-service,omitempty"`
	ServiceMethod string `json:"x-method,omitempty"`
	// ActionMembers lists the members of Action that an oVirt action reads.
	ActionMembers []string `json:"x-action-members,omitempty"`
	// Permissions is nil where Proxmox VE allows root@pam alone.
	Permissions *Permissions `json:"x-permissions,omitempty"`
	// NoToken is set where Proxmox VE refuses API tokens.
	NoToken bool `json:"x-no-token,omitempty"`
	// ProxyTo names the parameter whose node serves the request.
	ProxyTo string `json:"x-proxy-to,omitempty"`
	// Task is set where the response is the id of a background task.
	Task bool `json:"x-task,omitempty"`
}

// Permissions is Proxmox VE's rule for who may call an operation.
type Permissions struct {
	// User is "all" for any login, or "world" for anyone.
	User string `json:"user,omitempty"`
	// Check is the engine's expression, such as ["perm", "/vms/{vmid}", ["VM.Audit"]].
	Check []any `json:"check,omitempty"`
}

// Parameter is a path or query parameter.
type Parameter struct {
	Name     string   `json:"name"`
	In       string   `json:"in"`
	Required bool     `json:"required,omitempty"`
	Versions Versions `json:"x-versions,omitempty"`
	// RequiredIn lists the versions that need a parameter which others do not.
	RequiredIn []string `json:"x-required-in,omitempty"`
	Schema     *Schema  `json:"schema"`
}

// The places of a parameter.
const (
	InPath  = "path"
	InQuery = "query"
)

// Payload is a request body or a response. It has one media type at most.
type Payload struct {
	// Description is there because OpenAPI demands one of a response.
	Description string           `json:"description,omitempty"`
	Content     map[string]Media `json:"content,omitempty"`
}

// Media holds a payload's schema.
type Media struct {
	Schema *Schema `json:"schema"`
}

// Schema returns the payload's schema, or nil.
func (p *Payload) Schema() *Schema {
	if p != nil {
		for _, media := range p.Content {
			return media.Schema
		}
	}
	return nil
}

// WithSchema returns a payload of the same media type that holds s.
func (p *Payload) WithSchema(s *Schema) *Payload {
	if p == nil {
		return nil
	}
	out := &Payload{Description: p.Description}
	for mediaType := range p.Content {
		out.Content = map[string]Media{mediaType: {Schema: s}}
	}
	return out
}

// Success is the key of an operation's one response. The descriptions give no status codes.
const Success = "2XX"

// Body returns the schema of the request body, or nil.
func (o *Operation) Body() *Schema { return o.RequestBody.Schema() }

// Answer returns the schema of a successful response, or nil. On Proxmox VE it
// is the envelope, whose one member is "data".
func (o *Operation) Answer() *Schema { return o.Responses[Success].Schema() }

// Input returns the parameters and the members of an inline body as one
// object, which is how Proxmox VE checks a request.
func (o *Operation) Input() *Schema {
	input := &Schema{Type: Object, Properties: map[string]*Schema{}}
	if body := o.Body(); body != nil {
		maps.Copy(input.Properties, body.Properties)
		input.Indexed = body.Indexed
		input.Required = slices.Clone(body.Required)
	}
	for _, p := range o.Parameters {
		member := *p.Schema
		member.Versions = p.Versions
		input.Properties[p.Name] = &member
		if p.Required {
			input.Required = append(input.Required, p.Name)
		}
	}
	return input
}

func (o *Operation) locate(method, path string) {
	o.Method, o.Path = strings.ToUpper(method), path
}

// Operation returns the operation for a method and a path template, or nil.
func (d *Document) Operation(method, path string) *Operation {
	return d.Paths[path][strings.ToLower(method)]
}

// Operations returns every operation, ordered by path and method.
func (d *Document) Operations() []*Operation {
	var ops []*Operation
	for _, path := range slices.Sorted(maps.Keys(d.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(d.Paths[path])) {
			ops = append(ops, d.Paths[path][method])
		}
	}
	return ops
}

// Add files op under its method and path.
func (d *Document) Add(op *Operation) {
	if d.Paths == nil {
		d.Paths = map[string]PathItem{}
	}
	if d.Paths[op.Path] == nil {
		d.Paths[op.Path] = PathItem{}
	}
	d.Paths[op.Path][strings.ToLower(op.Method)] = op
}

// Resolve returns the component that s refers to, or s if it is no reference.
// Marks such as Link and Versions stay on the reference.
func (d *Document) Resolve(s *Schema) *Schema {
	if s == nil || s.Ref == "" {
		return s
	}
	return d.Components.Schemas[s.RefName()]
}
