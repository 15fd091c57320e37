package attr

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// Plan returns the planned values for a configuration and the prior state, which is nil for a new object.
//
// An omitted attribute that the engine owns keeps its prior value, even null, if its parent is in state.
// Otherwise it is unknown. A single block that may turn out to be absent is also planned as unknown.
//
// This pass replaces the framework's plan modifiers, because they match the elements of a list by position.
func (fs Fields) Plan(config, prior tfvalue.Object) tfvalue.Object {
	planned := make(tfvalue.Object, len(fs))
	for _, f := range fs {
		planned[f.Name] = f.Plan(config[f.Name], prior)
	}
	return planned
}

// mayVanish reports whether a single block may be core's placeholder for a dynamic block over an unknown
// collection. Such a block has only unknown values, and is absent during apply if the collection is empty.
func (f Field) mayVanish(config tftypes.Value) bool {
	if !f.Block || f.Nesting != Single {
		return false
	}
	values := slices.Collect(maps.Values(tfvalue.AsObject(config)))
	return slices.ContainsFunc(values, tfvalue.Unknown) && !slices.ContainsFunc(values, tfvalue.Known)
}

// Plan returns the planned value of one attribute. Parent is the prior state of the object that holds it.
func (f Field) Plan(config tftypes.Value, parent tfvalue.Object) tftypes.Value {
	switch {
	case f.WriteOnly:
		return f.None()
	case f.mayVanish(config):
		return tfvalue.UnknownOf(f.Type)
	case tfvalue.Known(config) && f.Nesting != Leaf:
		return f.planObjects(config, parent[f.Name])
	case !tfvalue.Null(config):
		return config
	case tfvalue.Known(f.Default):
		return f.Default
	case f.Block || f.Mode == Clears || f.Mode == Required:
		return f.None()
	case parent == nil:
		return tfvalue.UnknownOf(f.Type)
	case tfvalue.Null(parent[f.Name]):
		return f.None()
	}
	return parent[f.Name]
}

func (f Field) planObjects(config, prior tftypes.Value) tftypes.Value {
	objectType := tfvalue.ElementType(f.Type)
	element := func(config tftypes.Value, prior tfvalue.Object) tftypes.Value {
		if !tfvalue.Known(config) {
			return config
		}
		return f.Fields.Plan(tfvalue.AsObject(config), prior).Value(objectType)
	}
	switch f.Nesting {
	case Single:
		return element(config, tfvalue.AsObject(prior))
	case Map:
		entries, priors := tfvalue.AsObject(config), tfvalue.AsObject(prior)
		for key, entry := range entries {
			entries[key] = element(entry, tfvalue.AsObject(priors[key]))
		}
		return entries.Value(f.Type)
	default:
		var items []tftypes.Value
		priors := f.Objects(prior)
		for _, item := range tfvalue.AsList(config) {
			var paired tfvalue.Object
			want := tfvalue.AsObject(item)
			matches := func(prior tfvalue.Object) bool { return f.One || f.matchesElement(want, prior) }
			if i := slices.IndexFunc(priors, matches); i >= 0 {
				paired = priors[i]
				priors = slices.Delete(priors, i, i+1)
			}
			items = append(items, element(item, paired))
		}
		return tfvalue.List(f.Type, items...)
	}
}

// Changed reports whether a plan differs from the prior state.
func (fs Fields) Changed(planned, prior tfvalue.Object) bool {
	return slices.ContainsFunc(fs, func(f Field) bool { return !tfvalue.Equal(planned[f.Name], prior[f.Name]) })
}

// Replaces reports whether the planned value forces a replacement. After an import, state lacks the values
// that the engine cannot report, and setting those does not force one.
func (f Field) Replaces(planned, prior tftypes.Value, imported bool) bool {
	unreported := f.Unread || !f.Mapped()
	if (imported || f.RequiredToCreate) && unreported && (tfvalue.Empty(prior) || tfvalue.Equal(prior, f.Default)) {
		return false
	}
	if f.Replace {
		return !f.Same(planned, prior) && (!f.unset(planned) || !f.unset(prior))
	}
	if !f.single() {
		return false
	}
	plannedObject, priorObject := first(f.Objects(planned)), first(f.Objects(prior))
	return slices.ContainsFunc(f.Fields, func(child Field) bool {
		return child.Replaces(plannedObject[child.Name], priorObject[child.Name], imported)
	})
}

// unset reports whether v means the same as an absent API field.
func (f Field) unset(v tftypes.Value) bool {
	return tfvalue.Null(v) || Blank(v) || tfvalue.Empty(v) && !tfvalue.Known(f.Default)
}

// MarkVolatileUnknown plans each volatile attribute as unknown, unless the configuration sets it.
func (fs Fields) MarkVolatileUnknown(planned, config tfvalue.Object) {
	for _, f := range fs {
		if f.Volatile && tfvalue.Null(config[f.Name]) {
			planned[f.Name] = tfvalue.UnknownOf(f.Type)
		}
	}
}

// Fill replaces each unknown in a planned value with the value that was read after apply. Known values are
// kept, as core requires.
func Fill(planned, read tftypes.Value) tftypes.Value {
	if planned.IsFullyKnown() {
		return planned
	}
	if !planned.IsKnown() && tfvalue.Known(read) {
		return read
	}
	if object := tfvalue.AsObject(planned); object != nil {
		readObject := tfvalue.AsObject(read)
		for name, apiValue := range object {
			object[name] = Fill(apiValue, readObject[name])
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

// EngineDecides reports whether the engine chooses the value when the attribute is omitted.
func (f Field) EngineDecides() bool { return f.Mode == Inherited && !tfvalue.Known(f.Default) }

// Omitted reports whether v means that the configuration leaves the attribute or block out.
func (f Field) Omitted(v tftypes.Value) bool { return tfvalue.Null(v) || f.Block && tfvalue.Empty(v) }
