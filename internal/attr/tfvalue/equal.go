package tfvalue

import (
	"maps"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Equal compares two values of the same type. It is much faster than [tftypes.Value.Equal], and treats a
// missing value as null. An unknown value equals nothing, since it may turn out to be anything.
func Equal(a, b tftypes.Value) bool {
	if !Known(a) || !Known(b) {
		return Null(a) && Null(b)
	}
	switch a.Type().(type) {
	case tftypes.Object, tftypes.Map:
		return maps.EqualFunc(children(a), children(b), Equal)
	case tftypes.List:
		return slices.EqualFunc(AsList(a), AsList(b), Equal)
	case tftypes.Set:
		return SameItems(AsList(a), AsList(b))
	}
	if a.Type().Is(tftypes.Number) {
		x, y := as[big.Float](a), as[big.Float](b)
		return x.Cmp(&y) == 0 || !x.IsInt() && AsFloat(a) == AsFloat(b)
	}
	return AsText(a) == AsText(b)
}

// SameItems reports whether two lists hold equal values in any order.
func SameItems(a, b []tftypes.Value) bool {
	left := slices.Clone(b)
	for _, item := range a {
		i := slices.IndexFunc(left, func(other tftypes.Value) bool { return Equal(item, other) })
		if i < 0 {
			return false
		}
		left = slices.Delete(left, i, i+1)
	}
	return len(left) == 0
}

// Empty reports whether v is null, "", 0, false or an empty collection.
func Empty(v tftypes.Value) bool {
	if !Known(v) {
		return Null(v)
	}
	switch v.Type().(type) {
	case tftypes.Object:
		return false
	case tftypes.Map:
		return len(children(v)) == 0
	case tftypes.List, tftypes.Set:
		return len(AsList(v)) == 0
	}
	return AsString(v) == "" && !AsBool(v) && AsFloat(v) == 0
}
