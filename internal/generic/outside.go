package generic

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/tfvalue"
)

// This file protects what someone changed on the engine after the plan was made.

func stalePlanError(attribute string) error {
	return fmt.Errorf("someone changed %s after this plan was made, so nothing was written; "+
		"plan again with a refresh, and apply the new plan", attribute)
}

// withOutsideChanges returns the planned values, with the engine's value for each attribute that
// the plan does not touch and someone else has changed. It fails where the plan would overwrite
// such a change. Pending holds the differences between the plan and [Request.Current].
func (o *object) withOutsideChanges(ctx context.Context, pending Changes) (tfvalue.Object, error) {
	suspects := o.Type.Fields.Where(func(f Field) bool {
		written := slices.ContainsFunc(pending, func(c Change) bool { return c.root() == f.Name })
		return written && !tfvalue.Equal(f.Decode(o.Current, o.Prior[f.Name]), o.Prior[f.Name])
	})
	if len(suspects) == 0 {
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
	for _, f := range suspects {
		prior := o.Prior[f.Name]
		if values[f.Name], err = f.merge(o.Values[f.Name], prior, f.Decode(doc, prior)); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (c Change) root() string {
	root, _, _ := strings.Cut(c.Name, ".")
	return root
}

// merge returns the value that honours both the plan's change and someone else's, if there is one.
func (f Field) merge(planned, prior, actual tftypes.Value) (tftypes.Value, error) {
	plannedObject, priorObject := first(f.Objects(planned)), first(f.Objects(prior))
	actualObject := first(f.Objects(actual))
	switch {
	case f.Mode == Computed, tfvalue.Unknown(planned), f.Same(actual, prior):
		return planned, nil
	case f.Same(planned, prior):
		return actual, nil
	case f.single() && plannedObject != nil && priorObject != nil && actualObject != nil:
		for _, child := range f.Fields {
			merged, err := child.merge(plannedObject[child.Name], priorObject[child.Name], actualObject[child.Name])
			if err != nil {
				return planned, stalePlanError(join(f.Name, child.Name))
			}
			plannedObject[child.Name] = merged
		}
		return f.Value(plannedObject), nil
	}
	// A value that merely vanished is no conflict: deleting an object in the same apply clears the
	// references to it.
	overwrites := slices.ContainsFunc(f.items(actual), func(item tftypes.Value) bool {
		return !f.contains(prior, item) && !f.contains(planned, item)
	})
	restores := slices.ContainsFunc(f.items(prior), func(item tftypes.Value) bool {
		return f.contains(planned, item) && !f.contains(actual, item)
	})
	if overwrites || restores {
		return planned, stalePlanError(f.Name)
	}
	return planned, nil
}

// refuseNewItems keeps a destroy from taking along what someone added to one of the object's lists.
func (o *object) refuseNewItems(ctx context.Context) error {
	lists := o.Type.Fields.Where(Field.goesWithObject)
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
		for _, item := range f.items(f.Decode(doc, known)) {
			if !f.contains(known, item) {
				return stalePlanError(f.Name)
			}
		}
	}
	return nil
}

// goesWithObject reports whether the field is a list whose items someone may have put there.
// The engine itself edits the volatile lists, except those of references to other objects.
func (f Field) goesWithObject() bool {
	return f.isList() && !f.Local && !f.Unread && (!f.Volatile || f.Item == "id")
}

func (f Field) isList() bool {
	switch f.Type.(type) {
	case tftypes.List, tftypes.Set:
		return !f.One
	}
	return false
}

// items returns a list's elements. Any other value is one item, unless it is empty.
func (f Field) items(v tftypes.Value) []tftypes.Value {
	switch {
	case !tfvalue.Known(v) || tfvalue.Empty(v):
		return nil
	case f.isList() || f.One:
		return tfvalue.AsList(v)
	}
	return []tftypes.Value{v}
}

// contains reports whether one of a value's items describes the given item.
func (f Field) contains(v, item tftypes.Value) bool {
	return slices.ContainsFunc(f.items(v), func(own tftypes.Value) bool { return f.describes(own, item) })
}

// describes compares two items, leaving out what the first leaves to the engine.
func (f Field) describes(own, item tftypes.Value) bool {
	switch {
	case f.Nesting == Leaf && f.isList():
		return f.Same(tfvalue.List(f.Type, own), tfvalue.List(f.Type, item))
	case f.Nesting == Leaf:
		return f.Same(own, item)
	}
	ownObject, itemObject := tfvalue.AsObject(own), tfvalue.AsObject(item)
	return !slices.ContainsFunc(f.Fields, func(child Field) bool {
		v := ownObject[child.Name]
		return tfvalue.Known(v) && v.IsFullyKnown() && !child.Same(v, itemObject[child.Name])
	})
}
