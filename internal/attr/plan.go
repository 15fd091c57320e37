package attr

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// Plan gives the planned values for a configuration and the prior state, which
// is nil for a new object. An omitted attribute that the engine owns keeps its
// prior value, null too, wherever its parent is in state, and is otherwise
// unknown. This one pass takes the place of the framework's plan modifiers,
// which pair the elements of a list by position. A single block that may turn
// out to be absent is planned as unknown.
func (fs Fields) Plan(config, prior tfvalue.Object) tfvalue.Object {
	planned := make(tfvalue.Object, len(fs))
	for _, f := range fs {
		planned[f.Name] = f.Plan(config[f.Name], prior)
	}
	return planned
}

// mayVanish reports whether a single block may be core's stand-in for a dynamic block over an
// unknown collection. It has only unknown values, and is absent during apply if that is empty.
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
			if i := slices.IndexFunc(priors, func(p tfvalue.Object) bool { return f.One || f.continues(want, p) }); i >= 0 {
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

// Replaces reports whether the planned value needs another object. After an
// import, state lacks what the engine cannot report, and that replaces nothing.
func (f Field) Replaces(planned, prior tftypes.Value, imported bool) bool {
	if imported && (f.Unread || f.Local) && (tfvalue.Empty(prior) || tfvalue.Equal(prior, f.Default)) {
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

// unset reports whether v reads the same as an absent member.
func (f Field) unset(v tftypes.Value) bool {
	return tfvalue.Null(v) || Blank(v) || tfvalue.Empty(v) && !tfvalue.Known(f.Default)
}

// MarkVolatileUnknown marks the omitted volatile attributes unknown.
func (fs Fields) MarkVolatileUnknown(planned, config tfvalue.Object) {
	for _, f := range fs {
		if f.Volatile && tfvalue.Null(config[f.Name]) {
			planned[f.Name] = tfvalue.UnknownOf(f.Type)
		}
	}
}
