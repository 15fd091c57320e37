package guest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
)

// ModifyPlan implements [resource.ResourceWithModifyPlan].
func (r *Resource[E, S]) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	diags := &resp.Diagnostics
	input := Input{Prior: tfvalue.AsObject(req.State.Raw), Diagnostics: diags}
	destroying := req.Plan.Raw.IsNull()
	if !destroying {
		input.Config = tfvalue.AsObject(req.Config.Raw)
	}
	c := r.open(ctx, input, req.Private)
	if c == nil {
		return
	}
	defer c.session.Close()
	ctx, cancel := c.withTimeout(generic.WithWarnings(ctx, diags), "read")
	defer cancel()

	if destroying {
		c.planDestroy(ctx)
		c.savePrivate(ctx, resp.Private)
		return
	}
	plan := c.session.Plan(ctx)
	switch {
	case plan == nil:
		return
	case len(plan.Replace) > 0:
		// Core plans the new guest in a call of its own.
		c.planReplacement(ctx, plan)
		for _, attribute := range plan.Replace {
			resp.RequiresReplace.Append(path.Root(attribute))
		}
	case c.Prior == nil:
		c.planCreate(ctx, plan)
	case !c.planUpdate(ctx, plan):
		resp.Plan.Raw = req.State.Raw
		return
	default:
		c.savePrivate(ctx, resp.Private)
	}
	if r.Configured && len(plan.Replace) == 0 {
		c.typ.CheckVersionSince(ctx, r.Engine, c.Config, c.Prior, diags)
	}
	resp.Plan.Raw = plan.Values.Value(req.Config.Raw.Type())
}

func (c *call[S]) planCreate(ctx context.Context, plan *Plan[S]) {
	Warn(c.Diagnostics, plan.Steps.Notices()...)
	plan.Values["restart_count"] = tfvalue.Int(0)
	plan.Values[effect.PlannedAttribute] = effect.List{}.PlannedValue()
	plan.Values[effect.DestroyAttribute] = tfvalue.UnknownOf(effect.DestroyType)
	// Core shows the replacement of a tainted guest as a plain create, but it has refreshed the old one.
	group := c.groups.named(plan.Values.String("restart_group"))
	if name := plan.Values.String(c.traits.NameAttribute); group.exists(name) {
		c.warnOfGroupReplacement(group, name)
	}
	c.session.CompletePlan(ctx, plan, true)
}

// planUpdate completes the plan of a guest that stays, and reports whether it does anything.
func (c *call[S]) planUpdate(ctx context.Context, plan *Plan[S]) bool {
	runsAfter := c.runsAfter(plan)
	if c.private.Unready && !runsAfter {
		c.keepForRollback(plan)
	}
	checkOwed := c.private.Unready && runsAfter
	plan.Changed = plan.Changed || checkOwed || slices.ContainsFunc(plan.Steps, isAfterReady)
	if !plan.Changed && c.private.Owed == "" {
		return false
	}
	powerEffects := c.planPower(plan)
	if !plan.Changed && len(powerEffects) == 0 {
		return false // What was owed is no longer wanted.
	}
	if checkOwed {
		c.warn("will be checked again", "It has not been seen ready since its last restart. "+
			"Until it is, no other member of its restart_group is restarted.")
	}
	Warn(c.Diagnostics, plan.Steps.Notices()...)
	plan.Values["pending_changes"] = tfvalue.UnknownOf(plan.Values["pending_changes"].Type())
	c.session.CompletePlan(ctx, plan, len(powerEffects) > 0)

	effects := slices.Concat(plan.Steps.Effects(), plan.Effects, powerEffects,
		c.planRebuild(plan, powerEffects), c.planRollback(plan, powerEffects), c.planSnapshots(ctx, plan, powerEffects))
	c.warnOfPossibleLoss(effects)
	configKnown := isFullyKnown(c.Config)
	plan.Values[effect.DestroyAttribute] = c.Prior[effect.DestroyAttribute]
	plan.Values[effect.PlannedAttribute] = c.Prior[effect.PlannedAttribute]
	plan.Values[effect.PlannedAttribute] = c.typ.PlanEffects(effects, plan.Values, c.Prior, configKnown)
	if plan.DisksChange || !configKnown {
		plan.Values[effect.DestroyAttribute] = tfvalue.UnknownOf(effect.DestroyType)
	}
	c.private.Plan = &privatePlan{
		Attributes:       plan.Steps.Attributes(),
		AwaitsAddress:    plan.AwaitsAddress,
		KeepsForRollback: c.private.Unready && !runsAfter,
		TakesSnapshot:    plan.takesSnapshot,
		MustRun:          plan.Power == Running,
	}
	return true
}

func isFullyKnown(values tfvalue.Object) bool {
	for _, value := range values {
		if !value.IsFullyKnown() {
			return false
		}
	}
	return true
}

// warnOfPossibleLoss says what unknown values may delete or detach. Their reason names the values.
func (c *call[S]) warnOfPossibleLoss(effects effect.List) {
	for _, loss := range []struct {
		kind    effect.Kind
		summary string
	}{
		{effect.DeleteData, "may have a disk deleted, with its data"},
		{effect.Detach, "may have a device detached"},
	} {
		var reasons []string
		for _, e := range effects.OfKind(loss.kind) {
			if e.Possible {
				reasons = append(reasons, e.Reason)
			}
		}
		if len(reasons) > 0 {
			c.warn(loss.summary, fmt.Sprintf("That depends on %s, which is known only after apply. "+
				"To see it in a plan, first apply what it depends on, with -target.", list(sortedSet(reasons))))
		}
	}
}

func list(items []string) string { return strings.Join(items, ", ") }
