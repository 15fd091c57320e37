// Package model joins the generator's entries to an engine's API description.
// The result describes each type completely, so the later stages only render it.
package model

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/spec"
	"github.com/virtform/virtform/tools/generate/config"
)

// Provider is all the types of one engine.
type Provider struct {
	Name     string
	Versions []string
	Types    []*Type
	// Adoptions holds what adopt knows of each resource, by its full name.
	Adoptions map[string]generic.Adoption
	// Undescribed lists the attributes that only have a fallback description.
	Undescribed []string
}

// Type is one resource or data source. Its fields are in Attributes and ListedAttributes, and not in
// the embedded [generic.Type].
type Type struct {
	generic.Type
	// Key is the entry's name.
	Key        string
	DataSource bool
	Names      []string
	Overlay    string
	Custom     bool

	Description                  string
	Attributes, ListedAttributes []*Attribute

	like string
}

// Label names the type in messages and in files of descriptions.
func (t *Type) Label() string {
	if t.DataSource {
		return "data." + t.Key
	}
	return t.Key
}

// Attribute is one attribute or block. Shape, Literal and Children replace the type, default and fields
// of the embedded [attr.Field] with forms that can be printed as Go.
type Attribute struct {
	attr.Field
	Shape    Shape
	Literal  *Literal
	Children []*Attribute

	Description, Deprecated string
	Sensitive               bool
	Enum                    []string
	Min, Max                *float64
	Pattern                 string

	// source is the attribute whose description serves this one too.
	source string
}

// Load reads one engine's configuration, description and texts from the checkout at root.
func Load(root, engine string) (*Provider, error) {
	engines, err := config.Load(root)
	if err != nil {
		return nil, err
	}
	doc, err := spec.Read(root, engine)
	if err != nil {
		return nil, err
	}
	p, err := Build(engine, engines[engine], doc)
	if err != nil {
		return nil, err
	}
	if p.Adoptions, err = p.adoptions(engines[engine].Adopt); err != nil {
		return nil, err
	}
	return p, p.describe(root)
}

// Build resolves every entry. An option that matches nothing is an error.
func Build(name string, engine *config.Engine, doc *spec.Document) (*Provider, error) {
	if engine == nil {
		return nil, fmt.Errorf("%s has no engine %q", config.FileName, name)
	}
	p := &Provider{Name: name, Versions: doc.Versions}
	api := newAPI(engine, doc)
	var errs []error
	add := func(entries map[string]*config.Entry, build func(*Type, *config.Entry) error, dataSource bool) {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			t := &Type{Key: key, DataSource: dataSource}
			if err := build(t, entries[key]); err != nil {
				errs = append(errs, fmt.Errorf("%s: %s %s: %w", config.FileName, name, t.Label(), err))
			}
			p.Types = append(p.Types, t)
		}
	}
	add(engine.Resources, api.resource, false)
	add(engine.DataSources, api.dataSource, true)
	return p, errors.Join(errs...)
}

// Walk visits every attribute at any depth, with its dotted path.
func Walk(attributes []*Attribute, visit func(path string, a *Attribute)) {
	for _, a := range attributes {
		visit(a.Name, a)
		Walk(a.Children, func(path string, child *Attribute) { visit(a.Name+"."+path, child) })
	}
}

// Find returns the attribute at a dotted path, or nil.
func Find(attributes []*Attribute, path string) *Attribute {
	name, rest, nested := strings.Cut(path, ".")
	for _, a := range attributes {
		if a.Name == name && nested {
			return Find(a.Children, rest)
		} else if a.Name == name {
			return a
		}
	}
	return nil
}

func sorted(attributes []*Attribute) []*Attribute {
	slices.SortFunc(attributes, func(a, b *Attribute) int { return strings.Compare(a.Name, b.Name) })
	return attributes
}

func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
