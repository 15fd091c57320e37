package generic

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
)

func addEffectAttributes(attributes map[string]schema.Attribute) {
	attributes[effect.PlannedAttribute] = schema.ObjectAttribute{
		Computed:       true,
		AttributeTypes: frameworkType(effect.PlannedType).(types.ObjectType).AttrTypes,
		MarkdownDescription: "What the planned update deletes, detaches, overwrites, moves, stops or starts, " +
			"as one list for each kind of effect. Apply does nothing of these kinds that is not listed. " +
			"A list that is unknown in the plan means that it may happen. State keeps the last update's effects.",
	}
	attributes[effect.DestroyAttribute] = schema.ListAttribute{
		Computed:    true,
		ElementType: frameworkType(effect.DestroyType.ElementType),
		MarkdownDescription: "What destroying or replacing this resource would delete or detach, as of the last " +
			"refresh. A destroy that would have to delete anything else fails before it changes anything.",
	}
}

// frameworkType converts the types that the effect attributes are made of.
func frameworkType(typ tftypes.Type) attr.Type {
	switch t := typ.(type) {
	case tftypes.List:
		return types.ListType{ElemType: frameworkType(t.ElementType)}
	case tftypes.Object:
		children := map[string]attr.Type{}
		for name, child := range t.AttributeTypes {
			children[name] = frameworkType(child)
		}
		return types.ObjectType{AttrTypes: children}
	}
	if typ.Is(tftypes.Number) {
		return types.Int64Type
	}
	return types.StringType
}

// PlanEffects returns the planned value of [effect.PlannedAttribute] for a type that makes its own plans.
func (t *Type) PlanEffects(effects effect.List, planned, prior tfvalue.Object, configKnown bool) tftypes.Value {
	// Core plans again during apply. In these cases that second plan cannot turn out to be empty.
	anyCertain := slices.ContainsFunc(effects, func(e effect.Effect) bool { return !e.Possible })
	if anyCertain || configKnown && prior.Known(effect.PlannedAttribute) {
		return effects.PlannedValue()
	}
	return (&Planning{Type: t, Prior: prior, Planned: planned, Effects: effects}).plannedEffects()
}
