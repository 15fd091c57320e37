package generic

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// KindAttribute is the attribute that selects among routes that have a Kind.
const KindAttribute = "type"

// Route is one of several API collections that can hold a type's objects. It applies to an object if every
// attribute in its path is set and its Kind, if it has one, matches.
type Route struct {
	Kind                               string
	Create, Read, Update, Delete, List *Operation
	// Lacks lists the type's attributes that this collection does not support.
	Lacks []string
}

// route returns the matching route with the most path parameters, or nil. An unknown value counts as set.
func (t *Type) route(values tfvalue.Object) *Route {
	var best *Route
	for i, r := range t.Routes {
		kindMatches := r.Kind == "" || r.Kind == values.String(KindAttribute)
		fits := kindMatches && !slices.ContainsFunc(r.List.Path.Names(), values.Null)
		if fits && (best == nil || len(r.List.Path.Names()) > len(best.List.Path.Names())) {
			best = &t.Routes[i]
		}
	}
	return best
}

// routed returns the type with the operations of the object's route.
func (t *Type) routed(values tfvalue.Object) *Type {
	r := t.route(values)
	if r == nil {
		return t
	}
	routed := *t
	routed.Create = r.Create
	routed.Read = r.Read
	routed.Update = r.Update
	routed.Delete = r.Delete
	routed.List = r.List
	return &routed
}

// validateRoute rejects the attributes that the object's route does not support.
func (t *Type) validateRoute(config tfvalue.Object, diags *diag.Diagnostics) {
	r := t.route(config)
	if r == nil {
		t.validateParents(config, diags)
		return
	}
	chosenBy := fmt.Sprintf("%s = %q", KindAttribute, r.Kind)
	if names := r.List.Path.Names(); len(names) > 0 {
		chosenBy = names[len(names)-1]
	}
	for _, name := range r.Lacks {
		if config.Known(name) && (r.Kind != "" || config.Known(chosenBy)) {
			summary := fmt.Sprintf("%s conflicts with %s", name, chosenBy)
			diags.AddAttributeError(path.Root(name), summary, "Remove one of them.")
		}
	}
}

// validateParents rejects a configuration that sets only some of the attributes in a route's path. The object
// would otherwise be created in the type's default collection.
func (t *Type) validateParents(config tfvalue.Object, diags *diag.Diagnostics) {
	for _, r := range t.Routes {
		names := r.List.Path.Names()
		if i := slices.IndexFunc(names, config.Known); i >= 0 {
			missing := names[slices.IndexFunc(names, config.Null)]
			summary := fmt.Sprintf("%s needs %s", names[i], missing)
			diags.AddAttributeError(path.Root(names[i]), summary, fmt.Sprintf("Set %s too.", missing))
		}
	}
}
