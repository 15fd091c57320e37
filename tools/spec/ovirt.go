package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/virtform/virtform/spec"
)

// ovirtModel is model.json.
type ovirtModel struct {
	Root      string         `json:"root"`
	Types     []ovirtType    `json:"types"`
	Services  []ovirtService `json:"services"`
	Documents ignored        `json:"documents"`
}

// ovirtConcept is what every part of the model has.
type ovirtConcept struct {
	Name        string            `json:"name"`
	Annotations []ovirtAnnotation `json:"annotations"`
	Doc         ignored           `json:"doc"`
	HTML        ignored           `json:"html"`
}

// ovirtAnnotation is a tag of the documentation, such as its author.
type ovirtAnnotation struct {
	Name       string  `json:"name"`
	Parameters ignored `json:"parameters"`
}

type ovirtType struct {
	ovirtConcept
	Kind       string         `json:"kind"`
	Values     []ovirtConcept `json:"values"`
	Attributes []ovirtMember  `json:"attributes"`
	Links      []ovirtMember  `json:"links"`
}

// ovirtMember is a struct's member or a method's parameter.
type ovirtMember struct {
	ovirtConcept
	Type string `json:"type"`
	In   bool   `json:"in"`
	Out  bool   `json:"out"`
}

type ovirtConverter struct {
	types    map[string]ovirtType
	services map[string]ovirtService
	doc      *spec.Document
	problems []error
}

// convertOvirt turns one version's model.json into OpenAPI.
func convertOvirt(data []byte) (*spec.Document, error) {
	var model ovirtModel
	// Another kind of file gets a better message here than for its first unknown keyword.
	if err := json.Unmarshal(data, &model); err != nil {
		return nil, err
	}
	if model.Root == "" || len(model.Types) == 0 || len(model.Services) == 0 {
		return nil, errors.New(`it lacks "root", "types" or "services"`)
	}
	if err := decodeStrictly(data, new(ovirtModel)); err != nil {
		return nil, err
	}
	c := ovirtConverter{
		types:    map[string]ovirtType{},
		services: map[string]ovirtService{},
		doc:      newDocument("oVirt", "/ovirt-engine/api"),
	}
	for _, t := range model.Types {
		c.types[t.Name] = t
	}
	for _, s := range model.Services {
		c.services[s.Name] = s
	}
	c.addLinkTypes()
	for _, t := range model.Types {
		c.addType(t)
	}
	c.addService(model.Root, ovirtPath{})
	if len(c.problems) > 0 {
		return nil, c.problems[0]
	}
	return c.doc, nil
}

func (c *ovirtConverter) fail(format string, args ...any) {
	c.problems = append(c.problems, unknownShape(format, args...))
}

func (c *ovirtConverter) addType(t ovirtType) {
	switch t.Kind {
	case "enum":
		schema := &spec.Schema{Type: spec.String}
		for _, value := range t.Values {
			schema.Enum = append(schema.Enum, value.Name)
		}
		slices.Sort(schema.Enum)
		c.doc.Components.Schemas[pascal(t.Name)] = schema
	case "struct":
		c.doc.Components.Schemas[pascal(t.Name)] = c.structSchema(t)
	case "primitive":
		// elementSchema refuses an unknown one where it is used.
	default:
		c.fail("the type %s is of the unknown kind %q", t.Name, t.Kind)
	}
}

func (c *ovirtConverter) structSchema(t ovirtType) *spec.Schema {
	members := map[string]*spec.Schema{}
	for i, m := range slices.Concat(t.Attributes, t.Links) {
		member := c.schemaOf(t.Name, m)
		member.Link = i >= len(t.Attributes)
		member.Deprecated = slices.Contains(m.Annotations, ovirtAnnotation{Name: "deprecated"})
		if member.Ref == "" && (m.Name == "id" || m.Name == "href" || m.Name == "rel") {
			member.XML = &spec.XML{Attribute: true}
		}
		members[ovirtTag(m.Name)] = member
	}
	identified := members["id"] != nil && members["comment"] != nil
	if identified || t.Name == "api" || t.Name == "action" {
		addCommonMembers(members)
	}
	return &spec.Schema{Type: spec.Object, XML: &spec.XML{Name: ovirtTag(t.Name)}, Properties: members}
}

// addCommonMembers adds what the engine writes on every resource and the model omits.
func addCommonMembers(members map[string]*spec.Schema) {
	for name, member := range map[string]*spec.Schema{
		"id":              xmlAttribute(),
		"href":            xmlAttribute(),
		"link":            {Type: spec.Array, Items: spec.RefTo("Link")},
		"actions":         spec.RefTo("Actions"),
		"creation_status": {Type: spec.String},
	} {
		if members[name] == nil {
			member.Common = true
			members[name] = member
		}
	}
}

func (c *ovirtConverter) addLinkTypes() {
	c.doc.Components.Schemas["Link"] = &spec.Schema{
		Type:       spec.Object,
		XML:        &spec.XML{Name: "link"},
		Properties: map[string]*spec.Schema{"href": xmlAttribute(), "rel": xmlAttribute()},
	}
	c.addList("Actions", "link", "actions", spec.RefTo("Link"))
}

func xmlAttribute() *spec.Schema {
	return &spec.Schema{Type: spec.String, XML: &spec.XML{Attribute: true}}
}

// schemaOf returns the schema of a member or parameter of owner.
func (c *ovirtConverter) schemaOf(owner string, m ovirtMember) *spec.Schema {
	name, isList := strings.CutSuffix(m.Type, "[]")
	element := c.elementSchema(name)
	switch {
	case element == nil:
		c.fail("%s.%s has the unknown type %q", owner, m.Name, m.Type)
		return &spec.Schema{}
	case !isList:
		return element
	case c.types[name].Kind == "struct":
		return c.addList(pascal(name)+"List", ovirtTag(name), ovirtTag(ovirtPlural(name)), element)
	}
	return c.addList(pascal(owner)+pascal(singular(m.Name))+"List", singular(m.Name), m.Name, element)
}

func (c *ovirtConverter) elementSchema(name string) *spec.Schema {
	switch name {
	case spec.String, spec.Boolean:
		return &spec.Schema{Type: name}
	case spec.Integer:
		return &spec.Schema{Type: spec.Integer, Format: "int64"}
	case "date":
		return &spec.Schema{Type: spec.Integer, Format: "int64", NamedFormat: "date"}
	case "decimal":
		return &spec.Schema{Type: spec.Number, Format: "double"}
	}
	if kind := c.types[name].Kind; kind != "struct" && kind != "enum" {
		return nil
	}
	return spec.RefTo(pascal(name))
}

// addList defines a wrapper that holds its elements under key, and refers to it.
func (c *ovirtConverter) addList(component, key, xmlName string, element *spec.Schema) *spec.Schema {
	c.doc.Components.Schemas[component] = &spec.Schema{
		Type:       spec.Object,
		List:       key,
		XML:        &spec.XML{Name: xmlName},
		Properties: map[string]*spec.Schema{key: {Type: spec.Array, Items: element}},
	}
	return spec.RefTo(component)
}

// ovirtRenames holds the types and members that have another name on the wire.
var ovirtRenames = map[string]string{
	"gluster_brick":               "brick",
	"gluster_brick_memory_info":   "brick_memoryinfo",
	"gluster_memory_pool":         "memory_pool",
	"gluster_server_hook":         "server_hook",
	"migration_options":           "migration",
	"numa_node":                   "host_numa_node",
	"open_stack_image":            "openstack_image",
	"open_stack_image_provider":   "openstack_image_provider",
	"open_stack_network":          "openstack_network",
	"open_stack_network_provider": "openstack_network_provider",
	"open_stack_subnet":           "openstack_subnet",
	"open_stack_volume":           "openstack_volume",
	"open_stack_volume_provider":  "openstack_volume_provider",
	"operating_system":            "os",
	"operating_system_info":       "operating_system",
	"operating_system_infos":      "operation_systems",
	"transparent_huge_pages":      "transparent_hugepages",
	"virtual_numa_node":           "vm_numa_node",
}

// ovirtTag returns the wire name of a type, a member or a type's plural.
func ovirtTag(name string) string {
	if stem, ok := strings.CutSuffix(name, "s"); ok && ovirtRenames[name] == "" && ovirtRenames[stem] != "" {
		return ovirtRenames[stem] + "s"
	}
	return cmp.Or(ovirtRenames[name], name)
}

func ovirtPlural(name string) string {
	switch {
	case strings.HasSuffix(name, "erratum"):
		return strings.TrimSuffix(name, "um") + "a"
	case strings.HasSuffix(name, "y") && !strings.HasSuffix(name, "ay") && !strings.HasSuffix(name, "ey"):
		return strings.TrimSuffix(name, "y") + "ies"
	}
	return name + "s"
}
