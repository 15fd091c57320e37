package attr

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Decode converts an API document to attribute values. The prior values may be state, a plan or nil. They
// supply whatever the engine does not report, and the spelling and order of values whose meaning has not
// changed. The result holds no unknown value.
func (fs Fields) Decode(doc wire.Object, prior tfvalue.Object) tfvalue.Object {
	values := make(tfvalue.Object, len(fs))
	for _, f := range fs {
		values[f.Name] = f.Decode(doc, prior[f.Name])
	}
	return values
}

// Decode decodes one attribute from its parent's document; see [Fields.Decode].
func (f Field) Decode(doc wire.Object, prior tftypes.Value) tftypes.Value {
	if !f.Mapped() || f.Unread || f.Nesting == Map {
		return f.priorOrDefault(prior)
	}
	if f.CreateOnly && tfvalue.Known(prior) {
		return prior // drift could not be repaired, and the plan's error would block a destroy
	}
	if f.Secret && f.Mode == Clears && tfvalue.Null(prior) {
		return f.None() // the engine's value may have come from the write-only form
	}
	apiValue := wire.Of(doc)
	if path := cmp.Or(f.ReadWire, f.Wire); path != "" {
		apiValue = doc.Get(path)
	}
	if f.Nesting != Leaf {
		return f.decodeObjects(apiValue, prior)
	}
	if apiValue.Absent() && f.Absent != "" {
		apiValue = wire.Of(f.Absent)
	}
	v := f.DecodeValue(apiValue)
	if f.Merged && tfvalue.Known(prior) && tfvalue.Known(v) {
		v = withKeysOf(prior, v)
	}
	return f.keepSpelling(v, prior)
}

// keepSpelling returns the value to store in state for a value that was read. It keeps the prior spelling if both
// mean the same.
func (f Field) keepSpelling(v, prior tftypes.Value) tftypes.Value {
	switch {
	case tfvalue.Null(v) && f.Path:
		return f.priorOrDefault(prior)
	case tfvalue.Null(v) && tfvalue.Known(f.Default) && !Blank(prior):
		return f.Default
	case f.Exact && !f.Same(prior, v):
	case tfvalue.Null(v) && tfvalue.Known(prior) && tfvalue.Empty(prior), f.Same(prior, v):
		return f.priorOrDefault(prior)
	case f.Mode == Clears && tfvalue.Null(prior) && tfvalue.Empty(v):
		return f.None()
	}
	return v
}

// withKeysOf returns the entries of the map v whose keys are also in the map other.
func withKeysOf(other, v tftypes.Value) tftypes.Value {
	keys, entries := tfvalue.AsObject(other), tfvalue.AsObject(v)
	maps.DeleteFunc(entries, func(key string, _ tftypes.Value) bool {
		_, present := keys[key]
		return !present
	})
	return entries.Value(v.Type())
}

// priorOrDefault returns the prior value if there is one, and otherwise the default or null.
func (f Field) priorOrDefault(prior tftypes.Value) tftypes.Value {
	switch {
	case tfvalue.Known(prior):
		return tfvalue.UnknownToNull(prior)
	case tfvalue.Known(f.Default):
		return f.Default
	}
	return f.None()
}

// DecodeValue converts the API value of a leaf field to an attribute value. An absent value becomes null.
func (f Field) DecodeValue(apiValue wire.Value) tftypes.Value {
	switch {
	case apiValue.Absent():
		return tfvalue.NullOf(f.Type)
	case f.Codec != "":
		return codecOf(f.Codec).decode(f, apiValue)
	}
	return decodePlain(f.Type, apiValue, f.Item)
}

func decodePlain(typ tftypes.Type, apiValue wire.Value, itemPath string) tftypes.Value {
	switch typ.(type) {
	case tftypes.Map:
		entries := tfvalue.Object{}
		for key, entry := range apiValue.Object() {
			entries[key] = decodePlain(tfvalue.ElementType(typ), wire.Of(entry), "")
		}
		return entries.Value(typ)
	case tftypes.List, tftypes.Set:
		var items []tftypes.Value
		for _, item := range listOf(apiValue) {
			items = append(items, decodePlain(tfvalue.ElementType(typ), item, itemPath))
		}
		return CollectionOf(typ, items)
	}
	apiValue = first(listOf(apiValue))
	if itemPath != "" {
		apiValue = apiValue.Object().Get(itemPath)
	}
	return DecodeScalar(typ, apiValue)
}

// listOf treats a single value as a list of one, because both engines sometimes send a list that way.
func listOf(apiValue wire.Value) []wire.Value {
	if list := apiValue.List(); list != nil || apiValue.Absent() {
		return list
	}
	return []wire.Value{apiValue}
}

// CollectionOf builds a list or a set. It removes duplicates from a set, because core rejects them.
func CollectionOf(typ tftypes.Type, items []tftypes.Value) tftypes.Value {
	if _, set := typ.(tftypes.Set); !set {
		return tfvalue.List(typ, items...)
	}
	var distinct []tftypes.Value
	for _, item := range items {
		if !slices.ContainsFunc(distinct, func(seen tftypes.Value) bool { return tfvalue.Equal(seen, item) }) {
			distinct = append(distinct, item)
		}
	}
	return tfvalue.List(typ, distinct...)
}

// DecodeScalar converts an API value to a string, boolean or number. It returns null if that is not possible.
func DecodeScalar(typ tftypes.Type, apiValue wire.Value) tftypes.Value {
	text, ok := apiValue.Text()
	switch {
	case !ok:
	case typ.Is(tftypes.String):
		return tfvalue.String(text)
	case text == "":
	case typ.Is(tftypes.Bool):
		if b, ok := apiValue.Bool(); ok {
			return tfvalue.Bool(b)
		}
	default:
		exact, ok := apiValue.Float()
		if n, whole := apiValue.Int(); whole && float64(n) == exact {
			return tfvalue.Int(n)
		}
		if ok {
			return tfvalue.Float(exact)
		}
	}
	return tfvalue.NullOf(typ)
}
