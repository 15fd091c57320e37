package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

// collectionStore serves the attributes whose items the engine keeps in a collection
// below the object, such as a role's permits. The object's own calls neither
// report nor change those.
type collectionStore struct {
	generic.Store
	client *Client
}

func collectionFields(t *generic.Type) attr.Fields {
	fields := t.Fields
	if t.Listing != nil {
		fields = t.Listing.Fields
	}
	return fields.Where(func(f attr.Field) bool { return f.Collection != nil })
}

func (s collectionStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	changed := takeCollections(req)
	for _, f := range collectionFields(req.Type) {
		if f.Collection.Seed != "" {
			req.Body.Set(f.Wire, []wire.Object{Ref(f.Collection.Seed)})
		}
	}
	created, err := s.Store.Create(ctx, req)
	if err != nil {
		return created, err
	}
	return created, s.write(ctx, req, created.String("id"), changed)
}

func (s collectionStore) Update(ctx context.Context, req *generic.Request) error {
	changed := takeCollections(req)
	if len(changed) == 0 || !req.Empty() {
		if err := s.Store.Update(ctx, req); err != nil {
			return err
		}
	}
	return s.write(ctx, req, req.Values.String("id"), changed)
}

func (s collectionStore) Delete(ctx context.Context, req *generic.Request) error {
	var emptied []desiredItems
	for _, f := range collectionFields(req.Type) {
		if f.Collection.Emptied {
			emptied = append(emptied, desiredItems{Field: f})
		}
	}
	if err := s.write(ctx, req, req.Values.String("id"), emptied); err != nil {
		return err
	}
	return s.Store.Delete(ctx, req)
}

func (s collectionStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	object, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	err = s.readCollections(ctx, req, object)
	if errors.Is(err, ErrNotFound) {
		// That was said of a list, so only another read can tell whether the object is gone.
		if _, err := s.Store.Read(ctx, req); err != nil {
			return nil, err
		}
		return nil, errors.New(err.Error())
	}
	return object, err
}

func (s collectionStore) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	objects, err := s.Store.List(ctx, req)
	for _, object := range objects {
		if err := IgnoreNotFound(s.readCollections(ctx, req, object)); err != nil {
			return nil, err
		}
	}
	return objects, err
}

func (s collectionStore) readCollections(ctx context.Context, req *generic.Request, object wire.Object) error {
	for _, f := range collectionFields(req.Type) {
		items, err := s.client.List(ctx, collectionOf(req, object.String("id"), f).call(http.MethodGet))
		if err != nil {
			return err
		}
		if object.Delete(f.Wire); len(items) > 0 {
			object.Set(f.Wire, items)
		}
	}
	return nil
}

// desiredItems is all that one collection is to hold.
type desiredItems struct {
	attr.Field
	items []wire.Object
}

// takeCollections moves the changes of collections out of the request.
func takeCollections(req *generic.Request) []desiredItems {
	var changed []desiredItems
	for _, f := range collectionFields(req.Type) {
		if items := req.Body.Objects(f.Wire); req.Take(f.Wire) {
			changed = append(changed, desiredItems{f, items})
		}
	}
	return changed
}

// write holds the object's lock, since the engine rewrites the whole object for each item.
func (s collectionStore) write(ctx context.Context, req *generic.Request, id string, changed []desiredItems) error {
	if len(changed) == 0 {
		return nil
	}
	unlock, err := s.client.Lock(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	for _, wanted := range changed {
		if err := s.replaceItems(ctx, collectionOf(req, id, wanted.Field), wanted); err != nil {
			return fmt.Errorf("%s: %w", wanted.Name, err)
		}
	}
	return nil
}

// replaceItems removes before it adds, as an item cannot be edited and the old
// one may rule the new one out.
func (s collectionStore) replaceItems(ctx context.Context, c collection, wanted desiredItems) error {
	present, err := s.client.List(ctx, c.call(http.MethodGet))
	if err != nil {
		return err
	}
	missing := wanted.items
	for _, item := range present {
		if i := slices.IndexFunc(missing, func(want wire.Object) bool { return sameItem(wanted.Field, item, want) }); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else if err := s.client.Delete(ctx, c.removal(item.String("id"))); err != nil {
			return err
		}
	}
	for _, item := range missing {
		add := c.call(http.MethodPost)
		add.Body = item
		if _, err := s.client.Post(ctx, add, s.itemLookup(c, wanted.Field, item)); err != nil {
			return err
		}
	}
	return nil
}

func (s collectionStore) itemLookup(c collection, f attr.Field, want wire.Object) LookupFunc {
	return func(ctx context.Context) (wire.Object, error) {
		items, err := s.client.List(ctx, c.call(http.MethodGet))
		if i := slices.IndexFunc(items, func(item wire.Object) bool { return sameItem(f, item, want) }); i >= 0 {
			return items[i], nil
		}
		return nil, err
	}
}

// sameItem compares two items by what the attribute shows of them.
func sameItem(f attr.Field, a, b wire.Object) bool {
	shown := func(item wire.Object) tftypes.Value {
		holder := wire.Object{}
		holder.Set(f.Wire, []wire.Object{item})
		return f.Decode(holder, f.None())
	}
	return tfvalue.Equal(shown(a), shown(b))
}

// collection is the address of one object's collection.
type collection struct {
	path string
	args []string
}

func collectionOf(req *generic.Request, id string, f attr.Field) collection {
	below := generic.Operation{Path: req.Type.List.Path + generic.Template("/{id}/"+f.Collection.Segment)}
	values := maps.Clone(req.Values)
	values["id"] = tfvalue.String(id)
	return collection{string(below.Path), below.Args(values)}
}

// call relies on the generator, which has checked that the collection exists.
func (c collection) call(method string) Call {
	return Call{Method: method, Path: c.path, Args: c.args}
}

func (c collection) removal(itemID string) Call {
	return collection{c.path + "/{item}", append(slices.Clone(c.args), itemID)}.call(http.MethodDelete)
}
