package generic

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/transport/wire"
)

// object is one plain object during one operation. Its Values gain what the
// engine tells, and each call to the store gets a copy of the request.
type object struct {
	engine Engine
	store  Store
	Request
	// written holds the changes that an update sent.
	written attr.Changes
	// destroyEffects is the overlay's hook, or nil.
	destroyEffects func(tfvalue.Object, wire.Object) effect.List
}

func (o *object) read(ctx context.Context) (wire.Object, error) {
	req := o.Request
	doc, err := o.store.Read(ctx, &req)
	if err == nil && !o.Type.Owns(doc) {
		return nil, fmt.Errorf("the engine's object of that id is of another kind than %s manages; use the type that fits it", o.Type.Name)
	}
	return doc, err
}

func (t *Type) decode(doc wire.Object, prior tfvalue.Object) tfvalue.Object {
	values := t.Fields.Decode(doc, prior)
	t.ID.identify(values)
	return values
}

// identify sets the id by its template, if there is one.
func (t Template) identify(values tfvalue.Object) {
	if id, complete := t.Expand(values); t != "" && complete {
		values["id"] = tfvalue.String(id)
	}
}

func (o *object) wanted() tfvalue.Object {
	return o.Type.Fields.WithSecrets(o.Values, o.Config, o.Prior)
}

// write gives the request that makes the changes by an operation.
func (o *object) write(ctx context.Context, op *Operation, changes attr.Changes, constants []string) (*Request, error) {
	changes, err := o.Type.Supported(ctx, o.engine, changes.Where(func(c attr.Change) bool { return !op.takes(c.Name) }))
	if err != nil {
		return nil, err
	}
	req := o.Request
	if req.Body, req.Cleared, err = changes.Encode(); err != nil {
		return nil, err
	}
	for _, path := range constants {
		req.Body.Set(path, o.Type.Constants[path])
	}
	return &req, nil
}

// create reports whether the object exists, which it may in spite of an error.
func (o *object) create(ctx context.Context) (exists bool, err error) {
	t := o.Type
	if t.Create == nil && t.Update != nil {
		// Settings such as a node's time zone are always there.
		err := o.update(ctx, func(attr.Change) bool { return true })
		return err == nil, err
	}
	changes := t.Fields.Changes(o.wanted(), nil)
	req, err := o.write(ctx, t.Create, changes.Where(func(c attr.Change) bool { return !c.NoCreate }), slices.Collect(maps.Keys(t.Constants)))
	if err != nil {
		return false, err
	}
	answer, err := o.store.Create(ctx, req)
	o.absorb(answer)
	if err != nil {
		return answer != nil, err
	}
	if slices.ContainsFunc(changes, func(c attr.Change) bool { return c.NoCreate }) {
		err = o.update(ctx, func(c attr.Change) bool { return c.NoCreate })
	}
	return true, err
}

// absorb takes from a create's answer what addresses the object, and what no
// read will tell again.
func (o *object) absorb(answer wire.Object) {
	for _, f := range o.Type.Fields {
		if o.Values.Unknown(f.Name) && f.Nesting == attr.Leaf && (f.Name == "id" || f.Path || f.Unread) && answer.Has(f.Wire) {
			o.Values[f.Name] = f.DecodeValue(answer.Get(f.Wire))
		}
	}
	o.Type.ID.identify(o.Values)
}

// update compares with the engine and not with state, so that it sends nothing
// when only state differs, as after an import.
func (o *object) update(ctx context.Context, keep func(attr.Change) bool) (err error) {
	t := o.Type
	o.Current, err = o.read(ctx)
	if errors.Is(err, ErrNotFound) && o.Prior != nil {
		return fmt.Errorf("it was deleted after this plan was made, so plan again: %w", err)
	}
	if err != nil {
		return err
	}
	planned := o.Values
	defer func() { o.Current, o.Values = nil, planned }()
	var want, have tfvalue.Object
	compare := func() attr.Changes {
		want = o.wanted()
		have = t.Fields.Decode(o.Current, t.Fields.Baseline(o.Prior, o.Values))
		return t.Fields.Changes(want, have).Where(func(c attr.Change) bool { return !c.NoUpdate && keep(c) })
	}
	changes := compare()
	if o.Prior != nil {
		if o.Values, err = o.withOutsideChanges(ctx, changes); err != nil {
			return err
		}
		changes = compare()
	}
	o.written = changes
	if len(changes) == 0 {
		if toucher, ok := o.store.(NoChangeUpdater); ok {
			return toucher.UpdateUnchanged(ctx, new(o.Request))
		}
		return nil
	}
	changes = t.Complete(changes, want, have)
	req, err := o.write(ctx, t.Update, changes, t.UpdateConstants)
	if err != nil {
		return err
	}
	return o.store.Update(ctx, req)
}

func (o *object) remove(ctx context.Context) error {
	req := o.Request
	if !o.Type.Reset {
		if err := o.refuseNewItems(ctx); err != nil {
			return err
		}
		return o.store.Delete(ctx, &req)
	}
	o.Prior = maps.Clone(o.Values)
	for _, f := range o.Type.Fields {
		if f.Mode == attr.Clears {
			o.Values[f.Name] = f.None()
		} else if tfvalue.Known(f.Default) {
			o.Values[f.Name] = f.Default
		}
	}
	return o.update(ctx, func(attr.Change) bool { return true })
}

// listedStore completes an adapter's store for types that lack an operation: it
// reads out of the listing, and forgets what cannot be deleted.
type listedStore struct{ Store }

func (s listedStore) Read(ctx context.Context, req *Request) (wire.Object, error) {
	t := req.Type
	if t.Read != nil {
		return s.Store.Read(ctx, req)
	}
	docs, err := s.List(ctx, req)
	if err != nil {
		return nil, err
	}
	for _, doc := range docs {
		if t.Finds(doc, req.Values) {
			return doc, nil
		}
	}
	return nil, ErrNotFound
}

func (s listedStore) Delete(ctx context.Context, req *Request) error {
	if req.Type.Delete == nil {
		return nil
	}
	return s.Store.Delete(ctx, req)
}

// Finds reports whether a document of the listing is the object that values describe.
func (t *Type) Finds(doc wire.Object, values tfvalue.Object) bool {
	return t.Owns(doc) && t.Fields.Match(doc, values, t.Find)
}
