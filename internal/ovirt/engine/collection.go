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
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/wire"
)

// collectionStore handles attributes whose items the engine keeps in a collection below the object,
// such as a role's permits. The object's own calls neither report nor change those items.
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
		// The 404 was about a collection, so only another read can tell whether the object is gone.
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
		object.Delete(f.Wire)
		if len(items) > 0 {
			object.Set(f.Wire, items)
		}
	}
	return nil
}

// desiredItems holds all the items that one collection should have.
type desiredItems struct {
	attr.Field
	items []wire.Object
}

// takeCollections removes the changes to collections from the request, and returns them.
func takeCollections(req *generic.Request) []desiredItems {
	var changed []desiredItems
	for _, f := range collectionFields(req.Type) {
		items := req.Body.Objects(f.Wire)
		if req.Take(f.Wire) {
			changed = append(changed, desiredItems{f, items})
		}
	}
	return changed
}

// write updates the changed collections. It holds the object's lock, because the engine rewrites the
// whole object for each item.
func (s collectionStore) write(ctx context.Context, req *generic.Request, id string, changed []desiredItems) error {
	if len(changed) == 0 {
		return nil
	}
	unlock, err := s.client.Lock(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	for _, desired := range changed {
		if err := s.replaceItems(ctx, collectionOf(req, id, desired.Field), desired); err != nil {
			return fmt.Errorf("%s: %w", desired.Name, err)
		}
	}
	return nil
}

// replaceItems makes a collection hold the desired items. It removes before it adds, because an item
// cannot be edited and an old item may conflict with a new one.
func (s collectionStore) replaceItems(ctx context.Context, c collection, desired desiredItems) error {
	present, err := s.client.List(ctx, c.call(http.MethodGet))
	if err != nil {
		return err
	}
	missing := desired.items
	for _, item := range present {
		isPresent := func(other wire.Object) bool { return sameItem(desired.Field, item, other) }
		if i := slices.IndexFunc(missing, isPresent); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else if err := s.client.Delete(ctx, c.removal(item.String("id"))); err != nil {
			return err
		}
	}
	for _, item := range missing {
		add := c.call(http.MethodPost)
		add.Body = item
		if _, err := s.client.Post(ctx, add, s.itemLookup(c, desired.Field, item)); err != nil {
			return err
		}
	}
	return nil
}

func (s collectionStore) itemLookup(c collection, f attr.Field, desired wire.Object) LookupFunc {
	list := api.ListRequest[wire.Object]{Call: c.call(http.MethodGet)}
	return LookupInList(s.client, list, func(item wire.Object) bool { return sameItem(f, item, desired) })
}

// sameItem compares two items by the fields that the attribute exposes.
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

// call returns a call on the collection. The generator has checked that the collection exists.
func (c collection) call(method string) api.Call {
	return api.Call{Method: method, Path: c.path, Args: c.args}
}

func (c collection) removal(itemID string) api.Call {
	return collection{c.path + "/{item}", append(slices.Clone(c.args), itemID)}.call(http.MethodDelete)
}
