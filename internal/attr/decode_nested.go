package attr

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// decodeObjects decodes a nested attribute or a block.
func (f Field) decodeObjects(apiValue wire.Value, prior tftypes.Value) tftypes.Value {
	priors := f.Objects(prior)
	if f.Block && f.Mode == Inherited && len(priors) == 0 {
		// Core compares the number of blocks, so one that the configuration lacks would be a permanent diff.
		return f.None()
	}
	if f.single() {
		doc := first(listOf(apiValue)).Object()
		if len(priors) == 0 && !f.Fields.anyReported(doc) {
			return f.None()
		}
		return f.Value(f.Fields.Decode(doc, first(priors)))
	}
	objects := f.decodeElements(listOf(apiValue), priors)
	if len(objects) == 0 && (f.Block || f.Mode == Clears && tfvalue.Null(prior)) {
		return f.None()
	}
	items := make([]tftypes.Value, len(objects))
	for i, object := range objects {
		items[i] = object.Value(tfvalue.ElementType(f.Type))
	}
	return CollectionOf(f.Type, items)
}

// anyReported reports whether the document holds a value other than the default for any of the fields.
func (fs Fields) anyReported(doc wire.Object) bool {
	return slices.ContainsFunc(fs, func(f Field) bool {
		v := f.Decode(doc, tftypes.Value{})
		return !tfvalue.Empty(v) && !tfvalue.Equal(v, f.Default)
	})
}

// decodeElements decodes each element against the prior element that it matches. For an unordered field, the
// result keeps the prior order and new elements come last.
func (f Field) decodeElements(apiValues []wire.Value, priors []tfvalue.Object) []tfvalue.Object {
	matched := make([]tfvalue.Object, len(priors))
	var all, added []tfvalue.Object
	for _, apiValue := range apiValues {
		object := f.Fields.Decode(apiValue.Object(), nil)
		at := -1
		for i, prior := range priors {
			if matched[i] != nil {
				continue
			}
			if candidate := f.Fields.Decode(apiValue.Object(), prior); f.matchesElement(prior, candidate) {
				object, at = candidate, i
				break
			}
		}
		all = append(all, object)
		if at < 0 {
			added = append(added, object)
		} else {
			matched[at] = object
		}
	}
	if !f.Unordered {
		return all
	}
	return append(slices.DeleteFunc(matched, func(o tfvalue.Object) bool { return o == nil }), added...)
}

// matchesElement reports whether element is the one that want describes. It compares the key if the field has one,
// and otherwise every value that want sets.
func (f Field) matchesElement(want, element tfvalue.Object) bool {
	if f.Key != "" {
		return f.Fields.Get(f.Key).Same(want[f.Key], element[f.Key])
	}
	return !slices.ContainsFunc(f.Fields, func(child Field) bool {
		v := want[child.Name]
		return child.Mode != Computed && tfvalue.Known(v) && !child.Same(v, element[child.Name])
	})
}
