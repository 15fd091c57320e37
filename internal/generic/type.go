// Package generic is the runtime behind every generated type. A [Type] lists the API operations and maps
// attributes to API fields, and a [Store] sends the requests. This package plans, creates, reads, updates,
// deletes, imports and looks up objects, and does not know which engine it serves.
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

	// These are the type's API operations. Any of them may be nil.
	Create, Read, Update, Delete, List *Operation
	// Routes replace those operations for the objects that they match.
	Routes []Route
	// Background is true if the engine continues a write after it has responded.
	Background bool
	// OneOf lists attributes of which exactly one must be set.
	OneOf []string
	// Together lists groups of attributes. An update that writes one of a group sends all of it.
	Together [][]string
	// DestroyWarning is shown in a plan that destroys the object, and says what else is lost.
	DestroyWarning string
	// Effects is true when the type has the attributes that hold its plans' effects.
	Effects bool
	// Constants are sent with a create. They distinguish this type's objects from others in the same
	// collection.
	Constants map[string]string
	// UpdateConstants lists the constants that an update must send again.
	UpdateConstants []string
	// Find lists the attributes that identify the object in the listing, for a type without Read.
	Find []string
	// Reset is true if the API has no delete operation, and a delete unsets the configured values instead.
	Reset bool

	// ID is the template of the id attribute. It is empty if the engine assigns the id.
	ID Template
	// Import lists the forms of an import id.
	Import []Template
	// Timeout limits an operation if the timeouts block does not.
	Timeout time.Duration

	// By lists the attributes that select a data source's objects.
	By []string
	// Reread is true if the listing is incomplete, so an object found there must be read again.
	Reread bool
	// Listing is set on a data source that returns many objects.
	Listing *Listing
	// Revisions is set on a data source whose objects come in versions.
	Revisions *Revisions

	// Versions lists the engine versions that have the type, or is nil if all do. Described lists all the
	// versions that the spec describes.
	Versions, Described []string
}

// Listing says where a data source puts the objects that it lists.
type Listing struct {
	// Fields are those of one object.
	Fields attr.Fields
	// Items is the attribute that holds whole objects, or "".
	Items string
	// Columns maps each attribute that collects one value from every object to the field of that value.
	Columns map[string]string
	// Order is the field that the objects are sorted by, or "" for the engine's order.
	Order string
	// Name is the field that [PatternAttribute] is matched against, or "" if the data source lacks that argument.
	Name string
	// ID is the template of each object's id. It is empty if the engine assigns the id.
	ID Template
}

// Revisions names the attributes that tell an object's versions apart.
type Revisions struct{ Family, Number string }

// Operation is an API operation that a plain type uses.
type Operation struct {
	// ID is the operation's id in the spec.
	ID     string
	Method string
	// Path and the values of Query have attribute names in braces.
	Path  Template
	Query map[string]Template
	// List is the path of the list in the response, or "" when the response is that list.
	List string
}

// Args returns the values of the path's parameters, in order.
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

// Values returns the query. Parameters whose attribute is null are left out.
func (op *Operation) Values(values tfvalue.Object) url.Values {
	query := url.Values{}
	for name, template := range op.Query {
		if text, ok := template.Expand(values); ok {
			query.Set(name, text)
		}
	}
	return query
}

// takes reports whether the attribute is sent in the path or the query.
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

// Owns reports whether a document belongs to this type, by comparing the type's constants.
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

// Type returns the type's description.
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

// Finds reports whether a document from the listing is the object that the values describe.
func (t *Type) Finds(doc wire.Object, values tfvalue.Object) bool {
	return t.Owns(doc) && t.Fields.Match(doc, values, t.Find)
}
