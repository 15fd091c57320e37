package generic

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// KindAttribute chooses among routes that have a Kind.
const KindAttribute = "type"

// Route is one of several collections in which a type's objects can live. It
// serves an object that has its Kind, if it names one, and all that its path needs.
type Route struct {
	Kind                               string
	Create, Read, Update, Delete, List *Operation
	// Lacks lists the type's attributes that mean nothing here.
	Lacks []string
}

// route gives the longest route that fits, or nil. An unknown value counts as set.
func (t *Type) route(values tfvalue.Object) *Route {
	var best *Route
	for i, r := range t.Routes {
		fits := (r.Kind == "" || r.Kind == values.String(KindAttribute)) && !slices.ContainsFunc(r.List.Path.Names(), values.Null)
		if fits && (best == nil || len(r.List.Path.Names()) > len(best.List.Path.Names())) {
			best = &t.Routes[i]
		}
	}
	return best
}

// routed gives the type with the operations that serve this object.
func (t *Type) routed(values tfvalue.Object) *Type {
	r := t.route(values)
	if r == nil {
		return t
	}
	routed := *t
	routed.Create, routed.Read, routed.Update, routed.Delete, routed.List = r.Create, r.Read, r.Update, r.Delete, r.List
	return &routed
}

// validateRoute refuses the attributes that the object's route would drop.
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
			diags.AddAttributeError(path.Root(name), fmt.Sprintf("%s conflicts with %s", name, chosenBy), "Remove one of them.")
		}
	}
}

// validateParents refuses half of a parent's address, which would leave the
// object in the type's own collection.
func (t *Type) validateParents(config tfvalue.Object, diags *diag.Diagnostics) {
	for _, r := range t.Routes {
		names := r.List.Path.Names()
		if i := slices.IndexFunc(names, config.Known); i >= 0 {
			missing := names[slices.IndexFunc(names, config.Null)]
			diags.AddAttributeError(path.Root(names[i]), fmt.Sprintf("%s needs %s", names[i], missing), fmt.Sprintf("Set %s too.", missing))
		}
	}
}
