package generic

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// This file protects what someone changed on the engine after the plan was made.

// withOutsideChanges returns the planned values merged with changes that someone else made after the plan. It
// returns an error if the plan would overwrite such a change. Pending holds the differences between the plan
// and [Request.Current].
func (o *object) withOutsideChanges(ctx context.Context, pending attr.Changes) (tfvalue.Object, error) {
	changedOutside := o.Type.Fields.Where(func(f attr.Field) bool {
		written := slices.ContainsFunc(pending, func(c attr.Change) bool { return c.Root() == f.Name })
		return written && !tfvalue.Equal(f.Decode(o.Current, o.Prior[f.Name]), o.Prior[f.Name])
	})
	if len(changedOutside) == 0 {
		return o.Values, nil
	}
	// What a store reports can depend on the values that it is given, so read as a refresh would.
	refresh := object{store: o.store, Request: Request{Type: o.Type, Values: o.Prior, Diagnostics: o.Diagnostics}}
	doc, err := refresh.read(ctx)
	if errors.Is(err, ErrNotFound) {
		return o.Values, nil // An earlier attempt has already given it the planned name.
	}
	if err != nil {
		return nil, err
	}
	values := maps.Clone(o.Values)
	for _, f := range changedOutside {
		prior := o.Prior[f.Name]
		values[f.Name], err = f.Merge(o.Values[f.Name], prior, f.Decode(doc, prior))
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// refuseNewItems returns an error if someone added an item to one of the object's lists after the plan was
// made, because deleting the object would delete that item too.
func (o *object) refuseNewItems(ctx context.Context) error {
	lists := o.Type.Fields.Where(attr.Field.HoldsUserItems)
	if len(lists) == 0 {
		return nil
	}
	doc, err := o.read(ctx)
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrUnreachable) {
		return nil // The store's Delete decides what that means.
	}
	if err != nil {
		return err
	}
	for _, f := range lists {
		known := o.Values[f.Name]
		for _, item := range f.Items(f.Decode(doc, known)) {
			if !f.Contains(known, item) {
				return attr.StalePlanError(f.Name)
			}
		}
	}
	return nil
}
