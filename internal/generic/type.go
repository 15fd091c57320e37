// Package generic is the runtime behind every generated type. A [Type] says
// which operations serve it and how its attributes map to the engine's members;
// a [Store] speaks to the engine; this package plans, creates, reads, updates,
// deletes, imports and looks up, and never asks which engine it serves.
package generic

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	datasourceschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	resourceschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Type describes a resource or a data source. It is generated.
type Type struct {
	// Name is the type's full name.
	Name   string
	Fields attr.Fields

	// The operations that serve the type. Any may be nil.
	Create, Read, Update, Delete, List *Operation
	// Routes stand in for those operations, for the objects that they fit.
	Routes []Route
	// Background is whether a write goes on after its answer.
	Background bool
	// OneOf lists attributes of which exactly one must be set.
	OneOf []string
	// Together lists groups of attributes. An update that writes one of a group sends all of it.
	Together [][]string
	// DestroyWarning tells, in a plan that destroys the object, what goes with it.
	DestroyWarning string
	// Effects is true when the type has the attributes that hold its plans' effects.
	Effects bool
	// Constants are sent with a create, and tell this type's objects from others
	// in the same collection.
	Constants map[string]string
	// UpdateConstants are those that an update must repeat.
	UpdateConstants []string
	// Find lists the attributes that pick the object out of the listing, when
	// there is no Read.
	Find []string
	// Reset is whether a delete, having no operation, unsets the declared values.
	Reset bool

	// ID is the template of the id attribute, unless the engine gives the id.
	ID Template
	// Import lists the forms of an import id.
	Import []Template
	// Timeout bounds an operation when the timeouts block does not.
	Timeout time.Duration

	// By lists the attributes that select a data source's objects.
	By []string
	// Reread is whether an object found in the listing must be read for all its members.
	Reread bool
	// Listing is set on a data source that gives many objects.
	Listing *Listing
	// Revisions is set on a data source whose objects come in versions.
	Revisions *Revisions

	// Versions lists the engine versions that have the type; nil means all of
	// Described, the versions that the spec describes.
	Versions, Described []string
}

// Listing says where a data source puts the objects that it lists.
type Listing struct {
	// Fields are those of one object.
	Fields attr.Fields
	// Items is the attribute that holds whole objects, or "".
	Items string
	// Columns maps each attribute that holds one value of every object to its field.
	Columns map[string]string
	// Order is the field that the objects are sorted by, or "" for the engine's order.
	Order string
	// ID is the template of each object's id, unless the engine gives that.
	ID Template
}

// Revisions names the attributes that tell an object's versions apart.
type Revisions struct{ Family, Number string }

// Operation is a call of the generated client.
type Operation struct {
	// ID is the operation's id in the spec.
	ID     string
	Method string
	// Path and the values of Query have attribute names in braces.
	Path  Template
	Query map[string]Template
	// List is the path of the list in the answer, or "" when the answer is that list.
	List string
}

// Args gives the values of the path's parameters, in order.
func (op *Operation) Args(values tfvalue.Object) []string {
	var args []string
	for segment := range strings.SplitSeq(string(op.Path), "/") {
		if strings.Contains(segment, "{") {
			arg, _ := Template(segment).Expand(values)
			args = append(args, arg)
		}
	}
	return args
}

// Values gives the query, less the parameters whose attribute is null.
func (op *Operation) Values(values tfvalue.Object) url.Values {
	query := url.Values{}
	for name, template := range op.Query {
		if text, ok := template.Expand(values); ok {
			query.Set(name, text)
		}
	}
	return query
}

// takes reports whether the path or the query carries the attribute.
func (op *Operation) takes(attribute string) bool {
	if op == nil {
		return false
	}
	for _, template := range op.Query {
		if slices.Contains(template.Names(), attribute) {
			return true
		}
	}
	return slices.Contains(op.Path.Names(), attribute)
}

// Owns reports whether a document is of this type, by its constants.
func (t *Type) Owns(doc wire.Object) bool {
	for path, value := range t.Constants {
		if doc.Has(path) && doc.String(path) != value {
			return false
		}
	}
	return true
}

// Definition is a generated type. Its parts are built on first use, so that a
// provider with many types starts quickly.
type Definition struct {
	// Names holds the type's name, then its aliases.
	Names []string
	// Overlay names the hand-written part, if there is one.
	Overlay string
	// Custom types implement the framework's interface themselves.
	Custom bool

	Describe         func() *Type
	ResourceSchema   func(context.Context) resourceschema.Schema
	DataSourceSchema func(context.Context) datasourceschema.Schema

	once sync.Once
	typ  *Type
}

// Type gives the type's description.
func (d *Definition) Type() *Type {
	d.once.Do(func() {
		d.typ = d.Describe()
		if d.typ.Effects {
			d.typ.Fields = d.typ.Fields.WithEffectFields()
		}
		d.typ.Fields.Bind()
		if d.typ.Listing != nil {
			d.typ.Listing.Fields.Bind()
		}
	})
	return d.typ
}

// Catalog holds one provider's generated types.
type Catalog struct {
	// Versions lists the engine versions that the spec describes.
	Versions               []string
	Resources, DataSources []*Definition
}
