package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Read adds the objects that a destroy would take with it to its document, under these names.
const (
	containedVMs   = "contained_vms"
	containedDisks = "contained_disks"
)

// ownEffect returns an effect on the resource's own object.
func ownEffect(kind effect.Kind, noun string, values tfvalue.Object) effect.Effect {
	return effect.Effect{Kind: kind, ID: values.String("id"), Name: fmt.Sprintf("%s %q", noun, values.String("name"))}
}

func vmDeletion(vm wire.Object) effect.Effect {
	return effect.Effect{Kind: effect.Delete, ID: vm.String("id"), Name: fmt.Sprintf("VM %q", vm.String("name"))}
}

func diskEffect(kind effect.Kind, disk wire.Object) effect.Effect {
	return effect.Effect{
		Kind: kind,
		ID:   disk.String("id"),
		Name: fmt.Sprintf("disk %q", disk.String("alias")),
		Size: disk.Int("provisioned_size"),
	}
}

// sortedEffects gives effects an order that does not depend on the engine's listings.
func sortedEffects(effects effect.List) effect.List {
	slices.SortFunc(effects, func(a, b effect.Effect) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return slices.Compact(effects)
}

// checkEffects asks the guard about effects that the engine carries out by itself, as part of one request.
func checkEffects(ctx context.Context, effects effect.List) error {
	for _, e := range effects {
		if err := effect.Check(ctx, e.Kind, e.ID); err != nil {
			return fmt.Errorf("%s: %w", e.Name, err)
		}
	}
	return nil
}

// attributeChange reports whether the configuration may give an attribute a new value, and whether it certainly does.
func attributeChange(plan *generic.Planning, name string) (possible, certain bool) {
	possible = !plan.Config.Null(name) && !tfvalue.Equal(plan.Config[name], plan.Prior[name])
	return possible, possible && plan.Config.Known(name)
}

// entersMaintenance is like edit, for a change of maintenance from false to true.
func entersMaintenance(plan *generic.Planning) (possible, certain bool) {
	if plan.Prior.Bool("maintenance") {
		return false, false
	}
	certain = plan.Config.Bool("maintenance")
	return certain || plan.Config.Unknown("maintenance"), certain
}

// addEffects adds effects to the plan, as certain or as possible.
func addEffects(plan *generic.Planning, certain bool, effects ...effect.Effect) {
	for _, e := range effects {
		e.Possible = e.Possible || !certain
		plan.Effects = append(plan.Effects, e)
	}
}

// warnOfPlan adds a warning that says "This plan does" or "This plan may do".
func warnOfPlan(plan *generic.Planning, certain bool, does, mayDo, detail string) {
	if !certain {
		does = mayDo
	}
	plan.Diagnostics.AddWarning("This plan "+does, detail)
}
