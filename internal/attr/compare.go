package attr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Baseline is what an update reads the engine against: the plan, but the prior
// state for what the engine never reports, and for what the plan removes.
func (fs Fields) Baseline(prior, planned tfvalue.Object) tfvalue.Object {
	values := maps.Clone(planned)
	for _, f := range fs {
		switch {
		case f.Unread, f.Nesting == Leaf && planned.Null(f.Name):
			values[f.Name] = prior[f.Name]
		case f.single() && planned.Object(f.Name) != nil:
			values[f.Name] = f.Value(f.Fields.Baseline(prior.Object(f.Name), planned.Object(f.Name)))
		}
	}
	return values
}

// Match reports whether a document has the values of those named attributes that are set.
func (fs Fields) Match(doc wire.Object, values tfvalue.Object, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return values.Known(name) && !has(fs.Get(name).Decode(doc, values[name]), values[name])
	})
}

func (c Change) Root() string {
	root, _, _ := strings.Cut(c.Name, ".")
	return root
}

// Merge returns the value that honours both the plan's change and someone else's, if there is one.
func (f Field) Merge(planned, prior, actual tftypes.Value) (tftypes.Value, error) {
	plannedObject, priorObject := first(f.Objects(planned)), first(f.Objects(prior))
	actualObject := first(f.Objects(actual))
	switch {
	case f.Mode == Computed, tfvalue.Unknown(planned), f.Same(actual, prior):
		return planned, nil
	case f.Same(planned, prior):
		return actual, nil
	case f.single() && plannedObject != nil && priorObject != nil && actualObject != nil:
		for _, child := range f.Fields {
			merged, err := child.Merge(plannedObject[child.Name], priorObject[child.Name], actualObject[child.Name])
			if err != nil {
				return planned, StalePlanError(join(f.Name, child.Name))
			}
			plannedObject[child.Name] = merged
		}
		return f.Value(plannedObject), nil
	}
	// A value that merely vanished is no conflict: deleting an object in the same apply clears the
	// references to it.
	overwrites := slices.ContainsFunc(f.Items(actual), func(item tftypes.Value) bool {
		return !f.Contains(prior, item) && !f.Contains(planned, item)
	})
	restores := slices.ContainsFunc(f.Items(prior), func(item tftypes.Value) bool {
		return f.Contains(planned, item) && !f.Contains(actual, item)
	})
	if overwrites || restores {
		return planned, StalePlanError(f.Name)
	}
	return planned, nil
}

// GoesWithObject reports whether the field is a list whose items someone may have put there.
// The engine itself edits the volatile lists, except those of references to other objects.
func (f Field) GoesWithObject() bool {
	return f.isList() && !f.Local && !f.Unread && (!f.Volatile || f.Item == "id")
}

func (f Field) isList() bool {
	switch f.Type.(type) {
	case tftypes.List, tftypes.Set:
		return !f.One
	}
	return false
}

// Items returns a list's elements. Any other value is one item, unless it is empty.
func (f Field) Items(v tftypes.Value) []tftypes.Value {
	switch {
	case !tfvalue.Known(v) || tfvalue.Empty(v):
		return nil
	case f.isList() || f.One:
		return tfvalue.AsList(v)
	}
	return []tftypes.Value{v}
}

// Contains reports whether one of a value's items describes the given item.
func (f Field) Contains(v, item tftypes.Value) bool {
	return slices.ContainsFunc(f.Items(v), func(own tftypes.Value) bool { return f.describes(own, item) })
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

// Names names the changed attributes for a message.
func (changes Changes) Names() string {
	names := make([]string, len(changes))
	for i, c := range changes {
		names[i] = c.Name
	}
	return strings.Join(names, ", ")
}

// StillDue reports whether a value that differs after a write means that the write failed. A list
// of blocks may also have someone else's items, which the next plan shows.
func (c Change) StillDue(prior, actual tftypes.Value) bool {
	if c.Nesting == Leaf || !c.isList() {
		return true
	}
	actualItems := c.Items(actual)
	missing := slices.ContainsFunc(c.Items(c.Value), func(wanted tftypes.Value) bool {
		return !slices.ContainsFunc(actualItems, func(item tftypes.Value) bool { return c.describes(wanted, item) })
	})
	leftOver := slices.ContainsFunc(actualItems, func(item tftypes.Value) bool {
		return c.Contains(prior, item) && !c.Contains(c.Value, item)
	})
	return missing || leftOver
}

func StalePlanError(attribute string) error {
	return fmt.Errorf("someone changed %s after this plan was made, so nothing was written; "+
		"plan again with a refresh, and apply the new plan", attribute)
}

// has reports whether a value is the wanted one, or a list with every wanted item.
func has(v, wanted tftypes.Value) bool {
	if tfvalue.AsList(wanted) == nil {
		return tfvalue.Equal(v, wanted)
	}
	return !slices.ContainsFunc(tfvalue.AsStrings(wanted), func(item string) bool { return !slices.Contains(tfvalue.AsStrings(v), item) })
}
