// Package schema reads the Proxmox VE wire document for the simulator: which operations
// one version has, who may call them, and which parameters they accept.
package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/virtform/virtform/spec"
)

// API is the API schema of one engine version. It is safe for concurrent use.
type API struct {
	// Version is the release, such as "9.1".
	Version string

	root       *route
	operations map[string]func() *Operation
}

// Operation is one method of one path.
type Operation struct {
	spec.Traits
	// Name is the method and the path's template: "GET /pools/{poolid}".
	Name string
	// Params holds the parameters of path, query and body together, as the engine does.
	Params *spec.Schema
}

// versions builds each version's API when it is first asked for.
var versions = sync.OnceValue(func() map[string]func() *API {
	apis := map[string]func() *API{}
	for _, version := range spec.Proxmox().Versions {
		apis[version] = sync.OnceValue(func() *API { return newAPI(version) })
	}
	return apis
})

// Load returns the API schema of a version such as "8.4". Empty means the newest.
func Load(version string) (*API, error) {
	known := spec.Proxmox().Versions.Releases()
	load := versions()[cmp.Or(version, known[len(known)-1])]
	if load == nil {
		return nil, fmt.Errorf("--engine-version %q: the known versions of Proxmox VE are %s",
			version, strings.Join(known, ", "))
	}
	return load(), nil
}

func newAPI(version string) *API {
	api := &API{Version: version, root: newRoute(), operations: map[string]func() *Operation{}}
	for _, union := range spec.Proxmox().Operations() {
		if !union.Versions.Has(version) {
			continue
		}
		name := union.Method + " " + union.Path
		api.root.add(union.Path)
		api.operations[name] = sync.OnceValue(func() *Operation {
			exact := union.At(version)
			return &Operation{Traits: exact.Traits, Name: name, Params: exact.Input()}
		})
	}
	return api
}

// Operation returns the operation of that name, or nil if this version lacks it.
func (a *API) Operation(name string) *Operation {
	if load := a.operations[name]; load != nil {
		return load()
	}
	return nil
}

// modelled lists the versions for which the simulator has a rule for every parameter. The parameters that 9.2
// added need no rules.
var modelled = []string{"8.4", "9.1"}

// IsUnmodelled reports whether an operation has a parameter that the fully modelled versions lack. The
// simulator validates such a parameter only against the schema, and stores it unchanged.
func (a *API) IsUnmodelled(operation, parameter string) bool {
	has := func(api *API) bool {
		op := api.Operation(operation)
		return op != nil && op.Params.Member(parameter) != nil
	}
	return has(a) && !slices.ContainsFunc(modelled, func(version string) bool { return has(versions()[version]()) })
}

// Match finds the operation for a request, and the parameters that its path carries.
func (a *API) Match(method, path string) (*Operation, map[string]string) {
	at := a.root
	args := map[string]string{}
	segments := splitPath(path)
	for i, segment := range segments {
		if next := at.children[segment]; next != nil {
			at = next
			continue
		}
		at = at.variable
		if at == nil {
			return nil, nil
		}
		if slices.Contains(parametersWithSlashes, at.parameter) {
			args[at.parameter] = strings.Join(segments[i:], "/")
			break
		}
		args[at.parameter] = segment
	}
	return a.Operation(method + " " + at.template), args
}

// parametersWithSlashes take the whole rest of a path.
var parametersWithSlashes = []string{"volume", "cidr"}

// route is a node in the tree of paths.
type route struct {
	template  string
	parameter string
	children  map[string]*route
	variable  *route
}

func newRoute() *route { return &route{children: map[string]*route{}} }

func (r *route) add(template string) {
	for _, segment := range splitPath(template) {
		if name, isVariable := strings.CutPrefix(segment, "{"); isVariable {
			if r.variable == nil {
				r.variable = newRoute()
				r.variable.parameter = strings.TrimSuffix(name, "}")
			}
			r = r.variable
			continue
		}
		if r.children[segment] == nil {
			r.children[segment] = newRoute()
		}
		r = r.children[segment]
	}
	r.template = template
}

func splitPath(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}
