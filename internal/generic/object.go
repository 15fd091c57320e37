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

// object is one plain object during one operation. Its Values are updated from the engine's responses. Each
// call to the store gets its own copy of the request.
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
		return nil, fmt.Errorf("the engine's object of that id is of another kind than %s manages; "+
			"use the type that fits it", o.Type.Name)
	}
	return doc, err
}

func (t *Type) decode(doc wire.Object, prior tfvalue.Object) tfvalue.Object {
	values := t.Fields.Decode(doc, prior)
	t.ID.setID(values)
	return values
}

// desiredValues returns the planned values, with the write-only secrets that must be sent.
func (o *object) desiredValues() tfvalue.Object {
	return o.Type.Fields.WithSecrets(o.Values, o.Config, o.Prior)
}

// buildRequest builds the request that sends the changes with the given operation.
func (o *object) buildRequest(
	ctx context.Context, op *Operation, changes attr.Changes, constants []string,
) (*Request, error) {
	inBody := changes.Where(func(c attr.Change) bool { return !op.takes(c.Name) })
	changes, err := o.Type.Supported(ctx, o.engine, inBody)
	if err != nil {
		return nil, err
	}
	req := o.Request
	req.Body, req.Cleared, err = changes.Encode()
	if err != nil {
		return nil, err
	}
	for _, path := range constants {
		req.Body.Set(path, o.Type.Constants[path])
	}
	return &req, nil
}

// create creates the object and reports whether it now exists. It may exist even if there is an error.
func (o *object) create(ctx context.Context) (exists bool, err error) {
	t := o.Type
	if t.Create == nil && t.Update != nil {
		// Settings such as a node's time zone always exist, so creating them is an update.
		err := o.update(ctx, func(attr.Change) bool { return true })
		return err == nil, err
	}
	changes := t.Fields.Changes(o.desiredValues(), nil)
	creatable := changes.Where(func(c attr.Change) bool { return !c.NoCreate })
	req, err := o.buildRequest(ctx, t.Create, creatable, slices.Collect(maps.Keys(t.Constants)))
	if err != nil {
		return false, err
	}
	response, err := o.store.Create(ctx, req)
	o.copyFromResponse(response)
	if err != nil {
		return response != nil, err
	}
	if slices.ContainsFunc(changes, func(c attr.Change) bool { return c.NoCreate }) {
		err = o.update(ctx, func(c attr.Change) bool { return c.NoCreate })
	}
	return true, err
}

// copyFromResponse copies two kinds of values from the response to a create: those that identify the object, and those
// that no later read reports.
func (o *object) copyFromResponse(response wire.Object) {
	for _, f := range o.Type.Fields {
		needed := f.Name == "id" || f.Path || f.Unread
		if needed && f.Nesting == attr.Leaf && o.Values.Unknown(f.Name) && response.Has(f.Wire) {
			o.Values[f.Name] = f.DecodeValue(response.Get(f.Wire))
		}
	}
	o.Type.ID.setID(o.Values)
}

// update sends the changes for which keep is true. It compares the plan with the engine instead of with state,
// so that it sends nothing when only state differs, as after an import.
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
	defer func() {
		o.Current = nil
		o.Values = planned
	}()
	var want, have tfvalue.Object
	compare := func() attr.Changes {
		want = o.desiredValues()
		have = t.Fields.Decode(o.Current, t.Fields.Baseline(o.Prior, o.Values))
		return t.Fields.Changes(want, have).Where(func(c attr.Change) bool { return !c.NoUpdate && keep(c) })
	}
	changes := compare()
	if o.Prior != nil {
		o.Values, err = o.withOutsideChanges(ctx, changes)
		if err != nil {
			return err
		}
		changes = compare()
	}
	o.written = changes
	if len(changes) == 0 {
		if updater, ok := o.store.(NoChangeUpdater); ok {
			return updater.UpdateUnchanged(ctx, new(o.Request))
		}
		return nil
	}
	changes = t.Complete(changes, want, have)
	req, err := o.buildRequest(ctx, t.Update, changes, t.UpdateConstants)
	if err != nil {
		return err
	}
	return o.store.Update(ctx, req)
}

// remove deletes the object. For a type with Reset, it restores the default values instead.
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

// Complete adds the unchanged values that the engine must receive with an update's changes: those
// that every update carries, and the rest of each group that is sent together.
func (t *Type) Complete(changes attr.Changes, desired, current tfvalue.Object) attr.Changes {
	for _, f := range t.Fields {
		if !f.Always || changes.Include(f.Name) {
			continue
		}
		if v := attr.Fill(desired[f.Name], current[f.Name]); !tfvalue.Null(v) && !attr.Blank(v) {
			changes = append(changes, attr.Change{Field: f, Value: v})
		}
	}
	for _, group := range t.Together {
		if !slices.ContainsFunc(group, changes.Include) {
			continue
		}
		unchanged := t.Fields.Changes(current, nil).Where(func(c attr.Change) bool {
			return slices.Contains(group, c.Name) && !changes.Include(c.Name) && !c.Clears()
		})
		changes = append(changes, unchanged...)
	}
	return changes
}
