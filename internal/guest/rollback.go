package guest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/effect"
)

const rollbackAttribute = "rollback_on_failure"

// planRollback returns the effect of rollback_on_failure, if this apply starts the guest or checks it after a restart.
func (c *call[S]) planRollback(plan *Plan[S], powerEffects effect.List) effect.List {
	unknown := plan.Values.Unknown(rollbackAttribute)
	if !unknown && !plan.Values.Bool(rollbackAttribute) || !c.runsAfter(plan) {
		return nil
	}
	rollback := effect.Effect{
		Kind: effect.Rollback, ID: c.session.Status().ID, Name: c.priorName,
		Reason: rollbackAttribute + ", if it does not come back", Possible: unknown || plan.PowerUnknown != "",
	}
	switch {
	case plan.RestartPlanned || c.private.Unready || c.private.Owed == owedStart:
	case plan.Rebuild != nil && !plan.Rebuild.Possible:
	case plan.Rebuild != nil || len(powerEffects.OfKind(effect.Restart)) > 0:
		rollback.Possible = true
	default:
		return nil
	}
	return effect.List{rollback}
}

// runsAfter reports whether the guest will run after the apply, or may.
func (c *call[S]) runsAfter(plan *Plan[S]) bool {
	if plan.Power != "" {
		return plan.Power == Running
	}
	return plan.PowerUnknown != "" || c.session.Status().Power.runs() || c.private.Owed == owedStart
}

// keepForRollback leaves out the steps that wait until the guest is ready, since it will not run.
func (c *call[S]) keepForRollback(plan *Plan[S]) {
	var names []string
	for _, e := range plan.Steps.Where(isAfterReady).Effects() {
		names = append(names, e.Name)
	}
	plan.Steps = plan.Steps.Without(isAfterReady)
	if len(names) > 0 {
		c.warn("keeps "+list(names), "It has not been seen ready since its last restart, and is not to run now. "+
			"The first apply that finds it ready deletes what is left.")
	}
}

// rollBack puts the former settings and boot disk back, and starts the guest. It returns a sentence on the outcome.
func (u *update[S]) rollBack(ctx context.Context) (outcome string, err error) {
	var undo Steps[S]
	var power Power
	findSteps := func(ctx context.Context) (err error) {
		undo, err = u.session.UndoSteps(ctx)
		return err
	}
	readPower := func(ctx context.Context) (err error) {
		power, err = u.awaitShutdown(ctx)
		return err
	}
	if err := u.runPhases(ctx, readPower, findSteps); err != nil {
		return "", err
	}
	var caveat string
	if u.earlier.Unready || u.earlier.Owed != "" {
		caveat = " An earlier apply began this restart. If that one was killed, or had no " + rollbackAttribute +
			", some of its changes may remain, as state shows."
	}
	switch {
	case power == Stopped:
	case u.stopFailed:
		// It never went down, and a rollback could cut its power.
		return "It was left running, and the next apply carries on.", nil
	case !slices.ContainsFunc(undo, func(step Step[S]) bool { return step.Run != nil }):
		return "It has no recorded change to roll back, and was left running." + caveat, nil
	}

	stop := func(ctx context.Context) error {
		u.private.Owed = owedStart
		if err := u.setMarks(ctx, true); err != nil || power == Stopped {
			return err
		}
		// A guest that did not boot ignores the power button.
		return u.session.Stop(ctx, StopOptions{Force: true, Restarting: true})
	}
	putBack := func(ctx context.Context) error {
		if err := undo.Without(isLast).Run(ctx, u.session); err != nil {
			return err
		}
		u.rolledBack = true
		// Its group must not go on, in a later run either, until it is seen ready.
		u.private.Unready = u.group != nil
		return nil
	}
	if err := u.runPhases(ctx, stop, findSteps, putBack, u.start); err != nil {
		return "", err
	}

	outcome = "It was rolled back to its former settings and boot disk, and runs again." + caveat
	if err := u.runPhases(ctx, u.clearRestartMark, u.runSteps(undo.Where(isLast))); err != nil {
		outcome += fmt.Sprintf(" The next apply tidies up, since this one %v.", err)
	}
	if err := u.confirmReady(ctx); errors.As(err, new(notReadyError)) {
		outcome += fmt.Sprintf(" It is not ready that way either: %v.", errors.Unwrap(err))
	}
	return outcome, nil
}
