package attr

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// Items returns the elements of a list. Any other value counts as one item, unless it is empty.
func (f Field) Items(v tftypes.Value) []tftypes.Value {
	switch {
	case !tfvalue.Known(v) || tfvalue.Empty(v):
		return nil
	case f.isList() || f.One:
		return tfvalue.AsList(v)
	}
	return []tftypes.Value{v}
}

// Contains reports whether one of v's items matches the given item.
func (f Field) Contains(v, item tftypes.Value) bool {
	return slices.ContainsFunc(f.Items(v), func(own tftypes.Value) bool { return f.matchesItem(own, item) })
}

// matchesItem reports whether item matches own. Attributes that own leaves to the engine are ignored.
func (f Field) matchesItem(own, item tftypes.Value) bool {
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

func (f Field) isList() bool {
	switch f.Type.(type) {
	case tftypes.List, tftypes.Set:
		return !f.One
	}
	return false
}

// HoldsUserItems reports whether the field is a list that users can add items to, so that deleting the object
// would also delete those items. Volatile lists do not count, because the engine edits them itself, unless
// they hold references to other objects.
func (f Field) HoldsUserItems() bool {
	return f.isList() && f.Mapped() && !f.Unread && (!f.Volatile || f.Item == "id")
}
