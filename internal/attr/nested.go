package attr

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

func (f Field) decodeObjects(member wire.Value, prior tftypes.Value) tftypes.Value {
	priors := f.Objects(prior)
	if f.Block && f.Mode == Inherited && len(priors) == 0 {
		// Core counts blocks: one that the configuration lacks is a diff without end.
		return f.None()
	}
	if f.single() {
		doc := first(listOf(member)).Object()
		if len(priors) == 0 && !f.Fields.reported(doc) {
			return f.None()
		}
		return f.Value(f.Fields.Decode(doc, first(priors)))
	}
	objects := f.decodeElements(listOf(member), priors)
	if len(objects) == 0 && (f.Block || f.Mode == Clears && tfvalue.Null(prior)) {
		return f.None()
	}
	items := make([]tftypes.Value, len(objects))
	for i, object := range objects {
		items[i] = object.Value(tfvalue.ElementType(f.Type))
	}
	return CollectionOf(f.Type, items)
}

// reported reports whether the document gives any of the fields a value other
// than its default.
func (fs Fields) reported(doc wire.Object) bool {
	return slices.ContainsFunc(fs, func(f Field) bool {
		v := f.Decode(doc, tftypes.Value{})
		return !tfvalue.Empty(v) && !tfvalue.Equal(v, f.Default)
	})
}

// decodeElements pairs each element with the prior one that it continues. Where
// order means nothing to the engine, the result has the prior order.
func (f Field) decodeElements(members []wire.Value, priors []tfvalue.Object) []tfvalue.Object {
	continued := make([]tfvalue.Object, len(priors))
	var all, added []tfvalue.Object
	for _, member := range members {
		object, at := f.Fields.Decode(member.Object(), nil), -1
		for i, prior := range priors {
			if continued[i] != nil {
				continue
			}
			if candidate := f.Fields.Decode(member.Object(), prior); f.continues(prior, candidate) {
				object, at = candidate, i
				break
			}
		}
		if all = append(all, object); at < 0 {
			added = append(added, object)
		} else {
			continued[at] = object
		}
	}
	if !f.Unordered {
		return all
	}
	return append(slices.DeleteFunc(continued, func(o tfvalue.Object) bool { return o == nil }), added...)
}

// continues reports whether an element is the one that want describes: by its
// key, or else by every value that want sets.
func (f Field) continues(want, element tfvalue.Object) bool {
	if f.Key != "" {
		return f.Fields.Get(f.Key).Same(want[f.Key], element[f.Key])
	}
	return !slices.ContainsFunc(f.Fields, func(child Field) bool {
		v := want[child.Name]
		return child.Mode != Computed && tfvalue.Known(v) && !child.Same(v, element[child.Name])
	})
}

// Fill gives the plan with each unknown taken from what was read after apply.
// Known values stay, as core demands.
func Fill(planned, read tftypes.Value) tftypes.Value {
	if planned.IsFullyKnown() {
		return planned
	}
	if !planned.IsKnown() && tfvalue.Known(read) {
		return read
	}
	if object := tfvalue.AsObject(planned); object != nil {
		readObject := tfvalue.AsObject(read)
		for name, member := range object {
			object[name] = Fill(member, readObject[name])
		}
		return object.Value(planned.Type())
	}
	items, readItems := slices.Clone(tfvalue.AsList(planned)), tfvalue.AsList(read)
	if len(items) == 0 || len(items) != len(readItems) {
		return tfvalue.UnknownToNull(planned)
	}
	if _, set := planned.Type().(tftypes.Set); set {
		return read
	}
	for i := range items {
		items[i] = Fill(items[i], readItems[i])
	}
	return tfvalue.List(planned.Type(), items...)
}
