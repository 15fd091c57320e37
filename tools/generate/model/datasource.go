package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/tools/generate/config"
)

func (a *api) dataSource(t *Type, own *config.Entry) error {
	e, err := a.inherit(own)
	if err != nil {
		return err
	}
	ops, err := a.common(t, e)
	if err != nil {
		return err
	}
	t.like, t.By, t.Reread = own.Like, own.By, own.Reread
	if t.Read == nil && t.List == nil && t.Overlay == "" && !t.Custom {
		return errors.New("without an overlay it needs a read or a list")
	}
	// The data source's own local attributes are arguments. All others become computed.
	var inputs []*Attribute
	t.Attributes = slices.DeleteFunc(t.Attributes, func(attribute *Attribute) bool {
		if options := own.Attributes[attribute.Name]; options != nil && options.Local {
			inputs = append(inputs, attribute)
			return true
		}
		return false
	})
	t.Attributes = computedOnly(t.Attributes)
	if own.Items != "" || own.Columns != nil {
		if err := t.makeListing(own, e.ID); err != nil {
			return err
		}
		a.addListingFilters(t)
		ops = operations{list: ops.list}
	} else {
		t.makeLookup(own)
		ops = operations{read: ops.read, list: ops.list}
	}
	t.Attributes = t.withID(sorted(append(t.Attributes, inputs...)))
	for _, name := range t.requiredInputs(own) {
		if attribute := Find(t.Attributes, name); attribute != nil {
			attribute.Mode = attr.Required
		}
	}
	return t.checkNames(ops)
}

// addListingFilters adds the arguments that a listing has if its objects have names or tags.
func (a *api) addListingFilters(t *Type) {
	add := func(name string, shape Shape, description string) {
		t.Attributes = append(t.Attributes, &Attribute{
			Field: attr.Field{Name: name, Mode: attr.Clears, Local: true}, Shape: shape, Description: description,
		})
	}
	candidates := []string{"user_name", "name", "file_name", t.Listing.Order}
	if len(t.Listing.Columns) == 1 {
		candidates = slices.AppendSeq(candidates, maps.Values(t.Listing.Columns))
	}
	for _, name := range append(candidates, "description", "address") {
		if listed := Find(t.ListedAttributes, name); listed != nil && listed.Shape == String {
			t.Listing.Name = name
			add(generic.PatternAttribute, String, fmt.Sprintf("Keep only the objects whose `%s` matches this pattern, "+
				"in which `*` is any text, `?` any character, and `[a-c]` one of a set. Case matters.", name))
			break
		}
	}
	if t.List != nil && a.byRoute[route(http.MethodGet, string(t.List.Path)+"/{id}/tags")] != nil {
		add("tags", String.in("list"), "Keep only the objects that have all these tags, which are given by name.")
	}
}

// inherit returns the entry merged over that of the resource which its option "like" names.
func (a *api) inherit(own *config.Entry) (*config.Entry, error) {
	if own.Like == "" {
		return own, nil
	}
	resource := a.engine.Resources[own.Like]
	if resource == nil {
		return nil, fmt.Errorf("like: there is no resource %q", own.Like)
	}
	e := *resource
	e.Prefix, e.Overlay, e.ID = cmp.Or(own.Prefix, e.Prefix), cmp.Or(own.Overlay, e.Overlay), cmp.Or(own.ID, e.ID)
	e.Path, e.Item = cmp.Or(own.Path, e.Path), cmp.Or(own.Item, e.Item)
	e.Read, e.List = cmp.Or(own.Read, e.Read), cmp.Or(own.List, e.List)
	e.Members = cmp.Or(own.Members, e.Members)
	e.Custom = own.Custom
	e.Ignore = slices.Concat(e.Ignore, own.Ignore)
	if e.Overlay == none {
		e.Overlay = ""
	}
	e.Attributes = maps.Clone(e.Attributes)
	maps.DeleteFunc(e.Attributes, func(name string, _ *config.Attribute) bool {
		return slices.ContainsFunc(own.Ignore, func(ignored string) bool { return under(name, ignored) })
	})
	// An attribute of the resource may be ignored by its name, which is not the name of an API field.
	e.Ignore = slices.DeleteFunc(e.Ignore, func(name string) bool { return resource.Attributes[name] != nil })
	for _, name := range own.Ignore {
		options := resource.Attributes[name]
		if options != nil && !options.Local && !options.Extra && options.Block+options.Object == "" {
			e.Ignore = append(e.Ignore, cmp.Or(options.Wire, name))
		}
	}
	for name, options := range own.Attributes {
		// A bare flag, such as "required", must not undo the resource's mapping.
		remaps := options.Wire+options.Type+options.Codec+options.Object != "" || options.Local || options.Extra
		if e.Attributes[name] == nil || remaps {
			e.Attributes[name] = options
		}
	}
	return &e, nil
}

// computedOnly keeps the attributes that can be read from the engine, and makes them computed.
func computedOnly(attributes []*Attribute) []*Attribute {
	attributes = slices.DeleteFunc(attributes, func(a *Attribute) bool { return a.Local || a.Unread })
	for _, a := range attributes {
		a.makeComputed()
		a.Cost = ""
		a.Children = computedOnly(a.Children)
	}
	return slices.DeleteFunc(attributes, func(a *Attribute) bool {
		return a.Nesting != attr.Leaf && len(a.Children) == 0
	})
}

func (t *Type) makeLookup(own *config.Entry) {
	names := slices.Clone(t.By)
	if t.Read != nil {
		names = append(names, t.Read.Path.Names()...)
	}
	for name, options := range own.Attributes {
		if options.Inherit {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if a := Find(t.Attributes, name); a != nil {
			a.Mode = attr.Inherited
		}
	}
	if own.Revisions != nil {
		t.Revisions = &generic.Revisions{Family: own.Revisions.Family, Number: own.Revisions.Number}
		t.Attributes = append(t.Attributes, &Attribute{
			Field: attr.Field{Name: "most_recent", Mode: attr.Clears, Local: true}, Shape: Bool,
			Description: "Take the newest version instead of the base version.",
		})
	}
	if len(t.By) == 0 && t.Read != nil {
		t.List = nil
	} else if len(t.By) == 0 {
		t.By = t.Find
	}
}

// requiredInputs returns the attributes without which the data source cannot send its request.
func (t *Type) requiredInputs(own *config.Entry) []string {
	var names []string
	if op := cmp.Or(t.List, t.Read); op != nil {
		names = op.Path.Names()
	}
	if own.By == nil {
		names = append(names, t.By...)
	}
	for name, options := range own.Attributes {
		if options.Required {
			names = append(names, name)
		}
	}
	return names
}

// makeListing turns the attributes into those of each listed object, and makes the
// data source's own: its filters, and those that hold the objects.
func (t *Type) makeListing(own *config.Entry, itemID string) error {
	listed := t.Attributes
	t.Listing = &generic.Listing{Items: own.Items, Columns: own.Columns, Order: own.Order}
	if itemID != own.ID {
		t.Listing.ID, t.ID = generic.Template(itemID), generic.Template(itemID)
		listed = t.withID(listed)
	}
	t.ListedAttributes, t.Attributes, t.Read, t.Find = listed, nil, nil, nil
	t.ID = generic.Template(cmp.Or(own.ID, t.Key))
	filters := slices.Clone(t.By)
	if t.List != nil {
		filters = append(filters, t.List.Path.Names()...)
	}
	named := slices.AppendSeq(slices.Clone(filters), maps.Values(own.Columns))
	if own.Order != "" {
		named = append(named, own.Order)
	}
	if err := requireAll(listed, named); err != nil {
		return err
	}
	slices.Sort(filters)
	for _, name := range slices.Compact(filters) {
		t.Attributes = append(t.Attributes, &Attribute{
			Field: attr.Field{Name: name, Mode: attr.Clears, Local: true},
			Shape: Find(listed, name).Shape,
		})
	}
	holder := func(name string) (*Attribute, string) {
		a := &Attribute{Field: attr.Field{Name: name, Mode: attr.Computed, Local: true}}
		t.Attributes = append(t.Attributes, a)
		if slices.Contains(own.Sets, name) {
			return a, "set"
		}
		return a, "list"
	}
	for name, field := range own.Columns {
		column, collection := holder(name)
		column.Shape, column.source = Find(listed, field).Shape.in(collection), field
	}
	if own.Items != "" {
		items, collection := holder(own.Items)
		items.Children = listed
		if own.Settable {
			Walk([]*Attribute{items}, func(_ string, a *Attribute) { a.Mode = attr.Inherited })
		}
		if err := items.setNesting(&config.Attribute{Object: collection}); err != nil {
			return err
		}
	}
	return requireAll(t.Attributes, own.Sets)
}
