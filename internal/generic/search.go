package generic

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"golang.org/x/sync/errgroup"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// maxSearchErrors limits the errors that a search reports, since a thousand parents may fail in the same way.
const maxSearchErrors = 3

type listingCache = transport.Shared[string, []wire.Object]

// Search walks the engine's listings for the objects of one type. Its methods return what they could find, even
// together with an error.
type Search[E Engine] struct {
	Engine E
	Type   *Type
	Filter Filter

	discovery *Discovery[E]
	finder    Finder[E]
	identity  *Identity
	overlay   Overlay[E]
	listings  *listingCache
	// names holds the results of NameOf by collection and id.
	names map[Template]map[string]string
}

func (p *Provider[E]) newSearch(engine E, d *Definition, listings *listingCache) *Search[E] {
	return &Search[E]{
		Engine: engine, Type: d.Type(),
		discovery: &p.Discovery, finder: p.Discovery.Finders[d], identity: p.Discovery.identity(d),
		overlay: p.Overlays.of(d), listings: listings, names: map[Template]map[string]string{},
	}
}

// Get returns the operation that reads a path.
func Get(path Template) *Operation { return &Operation{Method: http.MethodGet, Path: path} }

// listType lists the objects as the finder says, or else from the type's own operations.
func (s *Search[E]) listType(ctx context.Context) ([]Candidate, error) {
	t := s.Type
	switch {
	case s.finder.List != nil:
		return s.finder.List(ctx, s)
	case s.finder.Path != "":
		return s.Parents(ctx, s.finder.Path)
	case t.List == nil && t.Read == nil:
		return nil, errors.New("the provider does not know how to list " + t.Name)
	case t.List == nil:
		return s.Parents(ctx, t.Read.Path)
	case len(t.Routes) > 0:
		return s.ListRoutes(ctx, t.Routes)
	}
	return s.List(ctx, t.List)
}

// ListRoutes lists the objects in the type's own collection and those of the routes. An object that several of
// them list belongs to the first.
func (s *Search[E]) ListRoutes(ctx context.Context, routes []Route) ([]Candidate, error) {
	if routes[0].Kind == "" {
		routes = append([]Route{{List: s.Type.List}}, routes...)
	}
	var all []Candidate
	var errs []error
	seen := map[string]bool{}
	for _, route := range routes {
		listed, err := s.List(ctx, route.List)
		errs = append(errs, err)
		for _, c := range listed {
			if route.Kind != "" {
				c.Values[KindAttribute] = tfvalue.String(route.Kind)
			}
			if id := c.Values.String("id"); !seen[id] {
				seen[id] = true
				all = append(all, c)
			}
		}
	}
	return all, joinSome(errs)
}

// Parents returns a candidate for each combination of values that the attributes in a path can have.
func (s *Search[E]) Parents(ctx context.Context, path Template) ([]Candidate, error) {
	parents := []Candidate{Candidate{}.Child("", nil, nil)}
	if id, complete := s.Type.ID.Expand(nil); complete && id != "" {
		parents[0].Values["id"] = tfvalue.String(id)
	}
	var errs []error
	for _, name := range path.Names() {
		before, _, _ := strings.Cut(string(path), "/{"+name+"}")
		op := Get(cmp.Or(s.discovery.Collections[name], Template(before)))
		var err error
		parents, err = s.Each(ctx, parents, func(ctx context.Context, parent Candidate) ([]Candidate, error) {
			docs, err := s.listing(ctx, op, parent.Values, s.wantedName(name))
			children := make([]Candidate, len(docs))
			for i, doc := range docs {
				children[i] = s.asParent(parent, name, doc)
			}
			return children, err
		})
		errs = append(errs, err)
	}
	return parents, errors.Join(errs...)
}

// asParent returns the candidate for a document that an attribute of the type's path refers to.
func (s *Search[E]) asParent(above Candidate, attribute string, doc wire.Object) Candidate {
	f := s.Type.Fields.Get(attribute)
	key := cmp.Or(doc.String(cmp.Or(f.Wire, "id")), doc.String("id"))
	values := tfvalue.Object{attribute: attr.DecodeScalar(f.Type, wire.Of(key))}
	c := above.Child(cmp.Or(doc.String("name"), key), doc, values)
	c.names[attribute] = c.Name
	return c
}

// wantedName returns the name that the filter gives for an attribute that holds an id, or "".
func (s *Search[E]) wantedName(attribute string) string {
	text := s.Filter.Values.String(attribute)
	if s.discovery.IsID == nil || s.discovery.IsID(text) {
		return ""
	}
	return text
}

// List returns the type's objects that an operation lists, below every parent in its path.
func (s *Search[E]) List(ctx context.Context, op *Operation) ([]Candidate, error) {
	attributes := op.Path.Names()
	batch := s.discovery.Batches[op.Path]
	if batch != nil && !s.Filter.Values.Known(attributes[0]) {
		// One parent that vanishes fails the whole request. Each parent is then asked by itself.
		parents := &Operation{Method: batch.Method, Path: batch.Path, Query: batch.Query}
		if docs, err := s.listing(ctx, parents, nil, ""); err == nil {
			var all []Candidate
			for _, doc := range docs {
				all = append(all, s.children(s.asParent(Candidate{}, attributes[0], doc), doc.Objects(batch.List))...)
			}
			return all, nil
		}
	}
	parents, err := s.Parents(ctx, op.Path)
	all, listErr := s.ListBelow(ctx, parents, op)
	return all, errors.Join(err, listErr)
}

// ListBelow returns the type's objects that an operation lists below the given parents.
func (s *Search[E]) ListBelow(ctx context.Context, parents []Candidate, op *Operation) ([]Candidate, error) {
	name := ""
	if s.finder.Name == nil && len(op.Path.Names()) == 0 {
		name = s.wantedName("id")
	}
	return s.Each(ctx, parents, func(ctx context.Context, parent Candidate) ([]Candidate, error) {
		docs, err := s.listing(ctx, op, parent.Values, name)
		return s.children(parent, docs), err
	})
}

func (s *Search[E]) children(parent Candidate, docs []wire.Object) []Candidate {
	var children []Candidate
	for _, doc := range docs {
		if !s.Type.Owns(doc) {
			continue
		}
		c := parent.Child(doc.String("name"), doc, nil)
		for _, f := range s.identity.listed {
			// A listing may label an inherited object with the parent that it was asked about.
			if !c.Values.Known(f.Name) && (len(s.Type.Routes) == 0 || !f.Path || f.Name == "id") {
				c.Values[f.Name] = f.Decode(doc, f.None())
			}
		}
		children = append(children, c)
	}
	return children
}

// Each calls list for several parents at a time, except for those that the filter excludes. It returns the
// results in the parents' order.
func (s *Search[E]) Each(
	ctx context.Context, parents []Candidate, list func(context.Context, Candidate) ([]Candidate, error),
) ([]Candidate, error) {
	results, errs := make([][]Candidate, len(parents)), make([]error, len(parents))
	var group errgroup.Group
	group.SetLimit(transport.DefaultMaxInFlight)
	for i, parent := range parents {
		if !s.Filter.excludes(parent) {
			group.Go(func() error {
				results[i], errs[i] = list(ctx, parent)
				return nil
			})
		}
	}
	_ = group.Wait() // The errors are in errs.
	meansNone := func(err error) bool {
		return slices.ContainsFunc(s.discovery.EmptyOn, func(target error) bool { return errors.Is(err, target) })
	}
	return slices.Concat(results...), joinSome(slices.DeleteFunc(errs, meansNone))
}

func joinSome(errs []error) error {
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	return errors.Join(errs[:min(len(errs), maxSearchErrors)]...)
}

// listing returns the documents that an operation lists. If name is set, the store may leave out those with
// another name. The request goes to the plain store, because an overlay may read more for each object.
func (s *Search[E]) listing(
	ctx context.Context, op *Operation, values tfvalue.Object, name string,
) ([]wire.Object, error) {
	req := &Request{Type: &Type{Name: s.Type.Name, List: op}, Values: values, Diagnostics: new(diag.Diagnostics)}
	if name != "" {
		req.Filter = wire.Object{"name": name}
	}
	path, _ := op.Path.Expand(values)
	key := path + "?" + op.Values(values).Encode() + "#" + name
	return s.listings.Get(ctx, key, func(ctx context.Context) ([]wire.Object, error) {
		return s.Engine.Store().List(ctx, req)
	})
}

// NameOf returns a field of the object with this id in a collection, or the id if the login cannot see that
// object. It is for a finder's Name, and must not be called concurrently.
func (s *Search[E]) NameOf(ctx context.Context, collection Template, field, id string) string {
	if s.names[collection] == nil {
		s.names[collection] = map[string]string{}
		docs, _ := s.listing(ctx, Get(collection), nil, "")
		for _, doc := range docs {
			s.names[collection][doc.String("id")] = doc.String(field)
		}
	}
	return cmp.Or(s.names[collection][id], id)
}

// read replaces a candidate's document with what a refresh would read.
func (s *Search[E]) read(ctx context.Context, c Candidate) ([]Candidate, error) {
	req := &Request{Type: s.Type, Values: c.Values, Diagnostics: new(diag.Diagnostics)}
	doc, err := s.overlay.store(s.Engine).Read(ctx, req)
	if err != nil {
		return nil, err
	}
	c.Doc = doc
	return []Candidate{c}, nil
}
