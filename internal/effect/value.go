package effect

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// The attributes that hold effects. A JSON plan has neither warnings nor private state.
const (
	// PlannedAttribute holds the effects of an update, as one list for each kind. Core plans again
	// during apply, when unknown values are known, and the two plans must agree. So a kind whose
	// effects are only possible is unknown as a whole.
	PlannedAttribute = "planned_effects"
	// DestroyAttribute holds what a destroy would do, as of the last refresh. It is kept in state
	// because core lets a provider add nothing to a destroy's plan, and hides -replace from it.
	DestroyAttribute = "destroy_effects"
)

var (
	plannedElement = tftypes.Object{AttributeTypes: map[string]tftypes.Type{
		"id": tftypes.String, "name": tftypes.String, "size": tftypes.Number, "reason": tftypes.String,
	}}
	destroyElement = tftypes.Object{AttributeTypes: map[string]tftypes.Type{
		"id": tftypes.String, "name": tftypes.String, "size": tftypes.Number, "kind": tftypes.String,
	}}
	plannedList = tftypes.List{ElementType: plannedElement}

	// PlannedType is the type of [PlannedAttribute].
	PlannedType = plannedType()
	// DestroyType is the type of [DestroyAttribute].
	DestroyType = tftypes.List{ElementType: destroyElement}
)

func plannedType() tftypes.Object {
	lists := map[string]tftypes.Type{}
	for _, kind := range Kinds {
		lists[string(kind)] = plannedList
	}
	return tftypes.Object{AttributeTypes: lists}
}

// PlannedValue returns the value of [PlannedAttribute].
func (l List) PlannedValue() tftypes.Value {
	lists := tfvalue.Object{}
	for _, kind := range Kinds {
		if effects := l.OfKind(kind); len(effects) > 0 {
			lists[string(kind)] = effects.plannedList()
		}
	}
	return lists.Value(PlannedType)
}

// plannedList encodes effects of one kind.
func (l List) plannedList() tftypes.Value {
	var ids []string
	var objects []tfvalue.Object
	for _, e := range l {
		if !e.Possible && !slices.Contains(ids, e.ID) {
			object := e.object()
			object["reason"] = tfvalue.OptionalString(e.Reason)
			ids = append(ids, e.ID)
			objects = append(objects, object)
		}
	}
	for _, e := range l {
		if !e.Possible {
			continue
		}
		certain := slices.Index(ids, e.ID)
		if certain < 0 {
			return tfvalue.UnknownOf(plannedList)
		}
		// It happens anyway, and the unknown value can only add a reason.
		objects[certain]["reason"] = tfvalue.UnknownOf(tftypes.String)
	}
	return tfvalue.Objects(plannedList, objects...)
}

// DestroyValue returns the value of [DestroyAttribute].
func (l List) DestroyValue() tftypes.Value {
	objects := make([]tfvalue.Object, len(l))
	for i, e := range l {
		objects[i] = e.object()
		objects[i]["kind"] = tfvalue.String(string(e.Kind))
	}
	return tfvalue.Objects(DestroyType, objects...)
}

func (e Effect) object() tfvalue.Object {
	object := tfvalue.Object{"id": tfvalue.String(e.ID), "name": tfvalue.OptionalString(e.Name)}
	if e.Size > 0 {
		object["size"] = tfvalue.Int(e.Size)
	}
	return object
}

// Planned reads [PlannedAttribute] from a resource's values.
func Planned(values tfvalue.Object) List {
	var effects List
	for _, kind := range Kinds {
		path := PlannedAttribute + "." + string(kind)
		if values.Unknown(path) {
			effects = append(effects, Effect{Kind: kind, Possible: true})
		}
		for _, object := range values.Objects(path) {
			effects = append(effects, fromObject(kind, object))
		}
	}
	return effects
}

// OnDestroy reads [DestroyAttribute] from a resource's values.
func OnDestroy(values tfvalue.Object) List {
	var effects List
	for _, object := range values.Objects(DestroyAttribute) {
		effects = append(effects, fromObject(Kind(object.String("kind")), object))
	}
	return effects
}

func fromObject(kind Kind, object tfvalue.Object) Effect {
	return Effect{
		Kind:   kind,
		ID:     object.String("id"),
		Name:   object.String("name"),
		Size:   object.Int("size"),
		Reason: object.String("reason"),
	}
}
