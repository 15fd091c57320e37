package main

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/virtform/virtform/spec"
)

type ovirtService struct {
	ovirtConcept
	Methods  []ovirtMethod  `json:"methods"`
	Locators []ovirtLocator `json:"locators"`
}

type ovirtMethod struct {
	ovirtConcept
	Parameters []ovirtMember `json:"parameters"`
}

type ovirtLocator struct {
	ovirtConcept
	Service    string        `json:"service"`
	Parameters []ovirtMember `json:"parameters"`
}

var ovirtVerbs = map[string]string{
	"get":    http.MethodGet,
	"list":   http.MethodGet,
	"add":    http.MethodPost,
	"update": http.MethodPut,
	"remove": http.MethodDelete,
}

// ovirtSignatures are other ways to call add, update, export and so on. The
// model lists them like actions, but the engine has no endpoint for them.
var ovirtSignatures = strings.Fields(`
	block_domain by_path cluster_permission data_center_permission direct_lun
	for_disk for_image for_snapshot from_configuration from_scratch from_snapshot
	from_vm from_vm_snapshot gluster_or_postfs glusterfs group_level host_permission
	iscsi local lun nfs on_storage_domain providing_disk_id signature1
	storage_domain_permission template_permission to_export_domain to_path_on_host
	user_level using_root_password using_ssh vfs vm_permission vm_pool_permission`)

// ovirtPath is where the walk from the root service stands.
type ovirtPath struct {
	path     string
	parent   string   // the enclosing objects in an operation id, such as "Vm"
	name     string   // the last locator, such as "nics"; singular below an id
	ids      []string // the path's parameters
	services []string // the services on the way
}

func (p ovirtPath) follow(l ovirtLocator) ovirtPath {
	if len(l.Parameters) == 0 {
		p.path += "/" + strings.ReplaceAll(l.Name, "_", "")
		p.parent, p.name = p.parent+pascal(p.name), l.Name
		return p
	}
	p.name = singular(p.name)
	id := p.name + "_id"
	for slices.Contains(p.ids, id) {
		id = "sub_" + id
	}
	p.path += "/{" + id + "}"
	p.ids = append(slices.Clone(p.ids), id)
	return p
}

func (c *ovirtConverter) addService(name string, place ovirtPath) {
	service, ok := c.services[name]
	if !ok {
		c.fail("%s leads to the unknown service %q", cmp.Or(place.path, "/"), name)
		return
	}
	if slices.Contains(place.services, name) {
		return // a cycle would give endless paths
	}
	place.services = append(slices.Clone(place.services), name)
	for _, method := range service.Methods {
		if !slices.Contains(ovirtSignatures, method.Name) {
			c.doc.Add(c.operation(name, method, place))
		}
	}
	for _, locator := range service.Locators {
		if len(locator.Parameters) > 1 {
			c.fail("the locator %s.%s has more than one parameter", name, locator.Name)
		}
		c.addService(locator.Service, place.follow(locator))
	}
}

func (c *ovirtConverter) operation(service string, m ovirtMethod, place ovirtPath) *spec.Operation {
	noun := cmp.Or(place.name, "api")
	if m.Name == "add" {
		noun = singular(noun)
	}
	op := &spec.Operation{
		Method: ovirtVerbs[m.Name],
		Path:   cmp.Or(place.path, "/"),
		ID:     pascal(m.Name) + place.parent + pascal(noun),
		Traits: spec.Traits{Service: service, ServiceMethod: m.Name},
	}
	for _, id := range place.ids {
		op.Parameters = append(op.Parameters,
			&spec.Parameter{Name: id, In: spec.InPath, Required: true, Schema: &spec.Schema{Type: spec.String}})
	}
	if op.Method == "" {
		op.Method, op.Path = http.MethodPost, place.path+"/"+strings.ReplaceAll(m.Name, "_", "")
		c.describeAction(op, m)
	} else {
		c.describeVerb(op, m)
	}
	return op
}

func (c *ovirtConverter) describeAction(op *spec.Operation, m ovirtMethod) {
	for _, p := range m.Parameters {
		if p.In {
			op.ActionMembers = append(op.ActionMembers, ovirtTag(p.Name))
		}
	}
	slices.Sort(op.ActionMembers)
	op.RequestBody = payload(jsonMedia, spec.RefTo("Action"))
	op.Responses = responses(spec.RefTo("Action"))
}

func (c *ovirtConverter) describeVerb(op *spec.Operation, m ovirtMethod) {
	var response *spec.Schema
	for _, p := range m.Parameters {
		if p.Out && response == nil {
			response = c.schemaOf(op.Service, p)
		}
		isStruct := c.types[strings.TrimSuffix(p.Type, "[]")].Kind == "struct"
		switch {
		case !p.In && !p.Out:
			c.fail("the parameter %s of %s.%s is neither input nor output", p.Name, op.Service, m.Name)
		case !p.In:
		case !isStruct:
			op.Parameters = append(op.Parameters,
				&spec.Parameter{Name: p.Name, In: spec.InQuery, Schema: c.schemaOf(op.Service, p)})
		case op.Method == http.MethodDelete:
			op.RequestBody = payload(jsonMedia, spec.RefTo("Action"))
		case op.RequestBody == nil:
			op.RequestBody = payload(jsonMedia, c.schemaOf(op.Service, p))
		}
	}
	op.Responses = responses(response)
}
