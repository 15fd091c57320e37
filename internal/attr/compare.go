package attr

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Match reports whether the document has the given values for the named attributes. Attributes that are null
// or unknown in values are ignored.
func (fs Fields) Match(doc wire.Object, values tfvalue.Object, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return values.Known(name) && !satisfies(fs.Get(name).Decode(doc, values[name]), values[name])
	})
}

// satisfies reports whether v equals the wanted value or, for a list, holds every wanted item.
func satisfies(v, wanted tftypes.Value) bool {
	if tfvalue.AsList(wanted) == nil {
		return tfvalue.Equal(v, wanted)
	}
	items := tfvalue.AsStrings(v)
	isMissing := func(item string) bool { return !slices.Contains(items, item) }
	return !slices.ContainsFunc(tfvalue.AsStrings(wanted), isMissing)
}

// Same reports whether two values of a field mean the same to the engine, as
// "4GiB" and "4096MiB" do.
func (f Field) Same(a, b tftypes.Value) bool {
	if tfvalue.Equal(a, b) {
		return true
	}
	if f.Nesting != Leaf || !tfvalue.Known(a) || !tfvalue.Known(b) || !a.IsFullyKnown() || !b.IsFullyKnown() {
		return false
	}
	a, b = f.canonical(a), f.canonical(b)
	return tfvalue.Equal(a, b) || f.Unordered && tfvalue.SameItems(tfvalue.AsList(a), tfvalue.AsList(b))
}

func (f Field) canonical(v tftypes.Value) tftypes.Value {
	if f.Codec == "" {
		return v
	}
	apiValue, err := f.Encode(v)
	if err != nil {
		return v
	}
	return f.DecodeValue(apiValue)
}

// Blank reports whether v is "" or an empty collection. Those mean "no value", unlike 0 and false.
func Blank(v tftypes.Value) bool {
	return tfvalue.Known(v) && tfvalue.Empty(v) && !v.Type().Is(tftypes.Bool) && !v.Type().Is(tftypes.Number)
}
