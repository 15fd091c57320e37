package generic

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/transport/wire"
)

// storeEffects puts the effects of a plan into its attributes. A plan that changes nothing
// keeps the prior values.
func (p *Planning) storeEffects() {
	if !p.Type.Effects || !p.Changed() {
		return
	}
	p.Planned[effect.PlannedAttribute] = p.plannedEffects()
	p.Planned[effect.DestroyAttribute] = tfvalue.UnknownOf(effect.DestroyType)
}

// plannedEffects returns a value that is consistent with core's second plan, during apply. If the unknown
// values turn out to change nothing, that second plan keeps the prior effects.
func (p *Planning) plannedEffects() tftypes.Value {
	planned := p.Effects.PlannedValue()
	if p.Prior == nil {
		return planned
	}
	if p.Prior.Null(effect.PlannedAttribute) {
		// The state is older than this attribute, and the plan was made without a refresh.
		switch {
		case len(p.Effects) == 0:
			return tfvalue.NullOf(effect.PlannedType)
		case !planned.IsFullyKnown():
			return tfvalue.UnknownOf(effect.PlannedType)
		}
		return planned
	}
	if p.certainlyChanged() {
		return planned
	}
	lists, priorLists := tfvalue.AsObject(planned), p.Prior.Object(effect.PlannedAttribute)
	for kind, list := range lists {
		if !tfvalue.Equal(list, priorLists[kind]) {
			lists[kind] = tfvalue.UnknownOf(list.Type())
		}
	}
	return lists.Value(effect.PlannedType)
}

// certainlyChanged reports whether the plan changes something whatever its unknown values are.
func (p *Planning) certainlyChanged() bool {
	return slices.ContainsFunc(p.Type.Fields, func(f attr.Field) bool {
		planned := p.Planned[f.Name]
		return (tfvalue.Null(planned) || planned.IsFullyKnown()) && !tfvalue.Equal(planned, p.Prior[f.Name])
	})
}

// recordEffects completes the effect attributes of values that are about to be stored.
// The document is nil when the object could not be read.
func (o *object) recordEffects(values tfvalue.Object, doc wire.Object) {
	if o.Type.Effects && !values.Known(effect.DestroyAttribute) {
		values[effect.DestroyAttribute] = o.listDestroyEffects(values, doc).DestroyValue()
	}
}

// refreshEffects brings the effect attributes of refreshed values up to date.
func (o *object) refreshEffects(values tfvalue.Object, doc wire.Object) {
	if !o.Type.Effects {
		return
	}
	values[effect.DestroyAttribute] = o.listDestroyEffects(values, doc).DestroyValue()
	if values.Null(effect.PlannedAttribute) {
		values[effect.PlannedAttribute] = effect.List{}.PlannedValue()
	}
}

func (o *object) listDestroyEffects(values tfvalue.Object, doc wire.Object) effect.List {
	if o.destroyEffects == nil {
		return nil
	}
	return o.destroyEffects(values, doc)
}

// allowPlanned returns a context in which the guard permits the effects of a create or an update.
func (o *object) allowPlanned(ctx context.Context) context.Context {
	if !o.Type.Effects {
		return ctx
	}
	return effect.Allow(ctx, effect.Planned(o.Values)...)
}

// allowDestroy returns a context in which the guard permits the effects of a destroy. Deleting the object
// itself is always permitted, unless the recorded effects already mention its id. For example, an attachment
// has the id of its disk, and that disk is only detached.
func (o *object) allowDestroy(ctx context.Context) context.Context {
	// State that is older than the attribute has no list until its first refresh.
	o.recordEffects(o.Values, nil)
	effects := effect.OnDestroy(o.Values)
	ownIDs := []string{o.Values.String("id")}
	if op := o.Type.Delete; op != nil {
		if args := op.Args(o.Values); len(args) > 0 {
			ownIDs = append(ownIDs, args[len(args)-1])
		}
	}
	for _, id := range ownIDs {
		if !slices.ContainsFunc(effects, func(e effect.Effect) bool { return e.ID == id }) {
			effects = append(effects, effect.Effect{Kind: effect.Delete, ID: id})
		}
	}
	return effect.Allow(ctx, effects...)
}
