package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
)

// Read stores under these names the objects that a destroy would delete along with the resource.
const (
	containedVMs   = "contained_vms"
	containedDisks = "contained_disks"
)

// ownEffect returns an effect on the resource's own object.
func ownEffect(kind effect.Kind, noun string, values tfvalue.Object) effect.Effect {
	return effect.Effect{Kind: kind, ID: values.String("id"), Name: fmt.Sprintf("%s %q", noun, values.String("name"))}
}

func vmDeletion(vm *api.Vm) effect.Effect {
	return effect.Effect{Kind: effect.Delete, ID: vm.GetID(), Name: fmt.Sprintf("VM %q", vm.GetName())}
}

func diskEffect(kind effect.Kind, disk *api.Disk) effect.Effect {
	return effect.Effect{
		Kind: kind,
		ID:   disk.GetID(),
		Name: fmt.Sprintf("disk %q", disk.GetAlias()),
		Size: disk.GetProvisionedSize(),
	}
}

// sortedEffects sorts effects and removes duplicates, so that the result does not depend on the order
// of the engine's listings.
func sortedEffects(effects effect.List) effect.List {
	slices.SortFunc(effects, func(a, b effect.Effect) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return slices.Compact(effects)
}

// checkEffects returns an error unless the plan announced all these effects. It is for effects that
// the engine carries out as part of another request, which the adapter cannot see.
func checkEffects(ctx context.Context, effects effect.List) error {
	for _, e := range effects {
		if err := effect.Check(ctx, e.Kind, e.ID); err != nil {
			return fmt.Errorf("%s: %w", e.Name, err)
		}
	}
	return nil
}

// attributeChange reports whether the configuration may change an attribute, and whether it certainly
// does.
func attributeChange(plan *generic.Planning, name string) (possible, certain bool) {
	possible = !plan.Config.Null(name) && !tfvalue.Equal(plan.Config[name], plan.Prior[name])
	return possible, possible && plan.Config.Known(name)
}

// entersMaintenance is like attributeChange, for a change of maintenance from false to true.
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

// warnOfPlan adds a warning whose summary is "This plan" followed by does if that is certain, and by
// mayDo otherwise.
func warnOfPlan(plan *generic.Planning, certain bool, does, mayDo, detail string) {
	if !certain {
		does = mayDo
	}
	plan.Diagnostics.AddWarning("This plan "+does, detail)
}
