package guest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
)

// Update implements [resource.Resource].
func (r *Resource[E, S]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	input := Input{
		Prior:       tfvalue.AsObject(req.State.Raw),
		Config:      tfvalue.AsObject(req.Config.Raw),
		Planned:     tfvalue.AsObject(req.Plan.Raw),
		Diagnostics: diags,
	}
	c := r.openForApply(ctx, input, req.Private)
	if c == nil {
		return
	}
	defer c.session.Close()
	u := update[S]{apply: newApply(c), effects: effect.Planned(c.Planned)}
	if c.private.Plan != nil {
		u.plan = *c.private.Plan
	}
	c.private.Plan, u.mustRun = nil, u.plan.MustRun
	ctx = effect.Allow(generic.WithWarnings(ctx, diags), u.effects...)
	u.earlier = c.private

	err := u.run(ctx)
	if err != nil && !u.changing {
		// State stays as it was, and what was observed waits for the next refresh.
		diags.AddError("Cannot update "+c.name, err.Error())
		u.earlier.save(ctx, resp.Private, diags)
		return
	}
	c.typ.SetState(&resp.State, u.finish(ctx, err))
	c.savePrivate(ctx, resp.Private)
}

// update is one update. It changes the guest's power only as its plan's effects say.
type update[S Session[S]] struct {
	*apply[S]
	plan    privatePlan
	effects effect.List
	// deferred are the steps that wait until the guest is ready.
	deferred Steps[S]
	// rolledBack is true once a rollback has put the former settings back.
	rolledBack bool
	// earlier is the private state as the last apply and this plan left it.
	earlier privateState
	// stopFailed is true if the shutdown of a restart has failed.
	stopFailed bool
}

func (u *update[S]) plans(kind effect.Kind) bool { return len(u.effects.OfKind(kind)) > 0 }

func (u *update[S]) run(ctx context.Context) (err error) {
	// The turn comes before the timeout starts, and before anything is written.
	wasUnready := u.earlier.Unready
	takeTurn := u.group.takeTurn
	if wasUnready {
		takeTurn = u.group.takeUnreadyTurn
	}
	if wasUnready || u.plans(effect.Start) && !u.plans(effect.Restart) {
		// The other members count it as down, so it goes before them.
		defer u.group.beginWork()()
	}
	if u.plans(effect.Restart) {
		release, err := takeTurn(ctx)
		if err != nil {
			return err
		}
		defer release()
	}
	defer func() {
		if err != nil && u.changing && (u.plans(effect.Restart) || wasUnready) {
			u.group.fail("the restart of " + u.name + " failed")
		} else if err != nil && u.plans(effect.Start) {
			u.group.fail(u.name + " could not be started")
		}
	}()

	steps, err := u.prepare(ctx)
	if err != nil {
		return err
	}
	u.changing = true
	if !u.takesSnapshot() {
		// A snapshot that goes anyway must not be in the way of a step.
		if err := u.pruneSnapshots(ctx); err != nil {
			return err
		}
	}
	if err := u.change(ctx, steps); err != nil {
		return err
	}
	ctx, cancel := u.withTimeout(ctx, "update")
	defer cancel()
	if !u.private.Unready && len(u.leftUndone) == 0 {
		if err := u.deferred.Run(ctx, u.session); err != nil {
			return err
		}
	}
	return steps.Where(isLast).Without(isAfterReady).Run(ctx, u.session)
}

// prepare reads the guest and returns the steps, unless the plan no longer holds. It writes nothing.
func (u *update[S]) prepare(ctx context.Context) (Steps[S], error) {
	bounded, cancel := u.withTimeout(ctx, "update")
	defer cancel()
	if err := u.session.Observe(bounded); err != nil {
		return nil, err
	}
	steps, err := u.checkedSteps(bounded)
	if err != nil {
		return nil, err
	}
	return steps, u.awaitQuorum(ctx, bounded)
}

// awaitQuorum fails if the guest's restart would leave two members of its group down.
func (u *update[S]) awaitQuorum(ctx, bounded context.Context) error {
	status := u.session.Status()
	switch {
	case !u.plans(effect.Restart) || status.Power != Running:
		return nil
	case u.earlier.Unready:
		return u.group.checkQuorum(bounded, status, u.session.Members)
	}
	return u.group.awaitQuorum(ctx, status, u.session.Members)
}

// checkedSteps returns the steps, or fails if they go beyond the plan because someone has changed the guest.
func (u *update[S]) checkedSteps(ctx context.Context) (Steps[S], error) {
	steps, err := u.session.Steps(ctx)
	if err != nil {
		return nil, err
	}
	if u.plan.KeepsForRollback {
		steps = steps.Without(isAfterReady)
	}
	u.deferred = steps.Where(isAfterReady)
	changed := slices.DeleteFunc(steps.Attributes(), func(attribute string) bool {
		return slices.Contains(u.plan.Attributes, attribute)
	})
	for _, e := range steps.Effects() {
		if !u.effects.Permits(e.Kind, e.ID) {
			changed = append(changed, e.Name)
		}
	}
	if len(changed) > 0 {
		return nil, ChangedSincePlan(list(changed))
	}
	return steps, nil
}

// ChangedSincePlan is the error of an apply that finds something other than its plan did.
func ChangedSincePlan(what string) error {
	return fmt.Errorf("someone has changed %s since the plan was made, so it was left as it is. "+
		"Plan again, and apply the new plan", what)
}

// change runs all steps but the last ones, and leaves the guest in the planned power state.
func (u *update[S]) change(parent context.Context, steps Steps[S]) error {
	ctx, cancel := u.withTimeout(parent, "update")
	defer cancel()
	// A guest that is to stop stops first, and one that is paused resumes first. Either changes the steps' costs.
	if switched, err := u.switchPowerFirst(ctx); err != nil {
		return err
	} else if switched {
		if steps, err = u.session.Steps(ctx); err != nil {
			return err
		}
	}
	steps = steps.Without(isLast)
	status := u.session.Status()
	starts := status.Power == Stopped && u.shouldStart(status)
	if status.Power.runs() && u.plans(effect.Restart) || starts && u.isRestOfRestart(status) {
		return u.restart(parent, ctx, steps)
	}
	if err := u.syncMarks(ctx, steps); err != nil {
		return err
	}
	if status.Power != Stopped {
		return u.changeWhileRunning(parent, ctx, steps)
	}
	if err := steps.Run(ctx, u.session); err != nil || !starts {
		return err
	}
	if err := u.start(ctx); err != nil {
		return err
	}
	return errors.Join(u.setMarks(ctx, false), u.warnUnlessReady(ctx))
}

// isRestOfRestart reports whether a guest that is down is to be started with the checks of a restart.
func (u *update[S]) isRestOfRestart(status Status) bool {
	return u.owesReadyCheck() || u.owesStart(status) && (u.checksRestart() || u.takesSnapshot())
}

// owesStart reports whether a guest that is down was shut down by an earlier run. If that run was killed,
// only the mark says so.
func (u *update[S]) owesStart(status Status) bool {
	return u.private.Owed == owedStart || restartNumber(status) > 0
}

// owesReadyCheck reports whether the guest, or a step that waits for it, still needs to be seen ready.
func (u *update[S]) owesReadyCheck() bool { return u.private.Unready || len(u.deferred) > 0 }

func (u *update[S]) switchPowerFirst(ctx context.Context) (switched bool, err error) {
	switch power := u.session.Status().Power; {
	case power == Stopped:
		return false, nil
	case u.plans(effect.Stop):
		return true, u.stop(ctx, false)
	case !u.plans(effect.Start) || power == Running:
		return false, nil
	case power == Stopping:
		// This is the rest of a restart that an earlier run began, so it may let the shutdown end.
		id := u.session.Status().ID
		return true, u.stop(effect.Allow(ctx, effect.Effect{Kind: effect.Stop, ID: id}), true)
	}
	// Resuming is no restart, so it does not count as one.
	if err := u.session.Start(ctx); err != nil {
		return false, fmt.Errorf("could not resume it: %w", err)
	}
	u.plan.AwaitsAddress = true
	return true, nil
}

// shouldStart reports whether a guest that is down now is to be started.
func (u *update[S]) shouldStart(status Status) bool {
	switch {
	case u.plans(effect.Stop):
		return false
	case u.plans(effect.Start):
		return true
	case !u.plans(effect.Restart):
		return false
	case u.owesStart(status):
		return true // It has gone down since the plan, but for an earlier run's shutdown.
	}
	u.warn("was stopped after the plan was made, and stays down",
		"It has its changes, and needs no restart. The next plan shows a start if it is declared running.")
	return false
}

// syncMarks updates the marks of a guest that is not restarted.
func (u *update[S]) syncMarks(ctx context.Context, steps Steps[S]) error {
	status := u.session.Status()
	onlyState := len(steps.Attributes()) == 0 && len(u.effects) == 0
	finishesRestart := status.Power == Stopped && restartNumber(status) > 0 && !u.plans(effect.Stop)
	if u.private.Imported && onlyState || finishesRestart && (u.plans(effect.Start) || u.plans(effect.Restart)) {
		// The first apply after an import writes nothing, and a restart's marks stay until the guest runs.
		return nil
	}
	return u.setMarks(ctx, false)
}

// changeWhileRunning makes the changes that a guest takes without a restart, since none was announced.
func (u *update[S]) changeWhileRunning(ctx, bounded context.Context, steps Steps[S]) error {
	u.leftUndone = steps.Where(isOffline).Attributes()
	if err := steps.Without(isOffline).Without(isPreparation).Run(bounded, u.session); err != nil {
		return err
	}
	if waiting := steps.Restarting(); len(waiting) > 0 {
		u.warn("needs a restart to finish changing "+list(waiting),
			"The plan announced no restart, so it keeps running and these changes are pending.")
	}
	switch {
	case u.session.Status().Power != Running:
	case u.owesReadyCheck():
		return u.recover(ctx, u.confirmReady(ctx))
	case u.plan.AwaitsAddress:
		return u.warnUnlessReady(bounded)
	}
	return nil
}

// finish returns the state after an update that has begun to write, and reports its failure.
func (u *update[S]) finish(ctx context.Context, failure error) tfvalue.Object {
	result, err := u.readBack(ctx, failure == nil)
	if failure == nil && err != nil {
		failure = fmt.Errorf("its changes were made, but it could not be read afterwards: %w", err)
	}
	if failure == nil {
		u.private.Owed, u.private.Imported = "", false
		u.private.rememberNotTaken(result.NotTaken, u.Planned)
	}
	if failure == nil && len(result.NotTaken) > 0 {
		failure = fmt.Errorf("the engine accepted the change of %s, but holds another value. %s",
			list(result.NotTaken), result.WhyNotTaken)
	}
	values := result.Values
	if err != nil {
		values = maps.Clone(u.Prior)
	} else {
		u.completeState(values)
	}
	if failure == nil {
		return u.fillPlanned(values)
	}

	u.Diagnostics.AddError("Cannot update "+u.name, failure.Error())
	// The next plan must ask again for a restart that did not happen, and must not for one that did.
	source := u.Prior
	if u.started && !u.rolledBack {
		source = u.Planned
	}
	values["restart_count"], values["restart_triggers"] = source["restart_count"], source["restart_triggers"]
	return values
}
