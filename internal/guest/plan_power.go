package guest

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
)

// planPower decides whether the guest is started, stopped or restarted. It plans restart_count,
// gives the warnings, and returns the effects.
func (c *call[S]) planPower(plan *Plan[S]) effect.List {
	status := c.session.Status()
	var effects effect.List
	add := func(kind effect.Kind, reason string, possible bool) {
		effects = append(effects, effect.Effect{
			Kind: kind, ID: status.ID, Name: c.priorName, Reason: reason, Possible: possible,
		})
	}

	switch {
	case plan.PowerUnknown != "":
		if status.Power != Stopped {
			add(effect.Stop, plan.PowerUnknown, true)
		}
		if status.Power != Running {
			add(effect.Start, plan.PowerUnknown, true)
		}
	case plan.Power == Stopped && status.Power != Stopped:
		add(effect.Stop, "it is declared stopped", false)
		if status.Power == Paused {
			add(effect.Start, "it must be resumed to shut down", false)
		}
	case plan.Power != Stopped && c.private.Owed == owedStart && isDownOrGoingDown(status.Power, plan):
		add(effect.Start, "an earlier apply did not finish its restart", false)
		c.warn("will be started to finish its restart",
			"An earlier apply shut it down for a restart, and did not get to start it again.")
	case plan.Power == Running && !status.Power.runs():
		add(effect.Start, "it is declared running", false)
	}

	count := c.Prior.Int("restart_count")
	plan.Values["restart_count"] = tfvalue.Int(count)
	certain, possible := c.planRestart(plan, status.Power)
	if len(certain) > 0 {
		plan.RestartPlanned = true
		plan.Values["restart_count"] = tfvalue.Int(count + 1)
		add(effect.Restart, list(certain), false)
		c.warn("will restart to change "+list(certain), `It is shut down and started again, once for all changes. `+
			`Set restart = "never" to keep it running and leave them pending.`)
	}
	if len(possible) > 0 {
		add(effect.Restart, list(possible), true)
	}
	if len(possible) > 0 && len(certain) == 0 {
		plan.Values["restart_count"] = tfvalue.UnknownOf(tftypes.Number)
		c.warn("may restart, depending on "+list(possible),
			`The value is known only after apply. Set restart = "never" to rule a restart out.`)
	}

	forceUnknown := plan.Values.Unknown("force_stop")
	if shutdowns := slices.Concat(effects.OfKind(effect.Stop), effects.OfKind(effect.Restart)); len(shutdowns) > 0 &&
		(forceUnknown || plan.Values.Bool("force_stop")) {
		isCertain := func(e effect.Effect) bool { return !e.Possible }
		add(effect.PowerOff, "force_stop, if it does not shut down in time",
			forceUnknown || !slices.ContainsFunc(shutdowns, isCertain))
	}
	return effects
}

// isDownOrGoingDown reports whether a start is all that is left of a restart.
func isDownOrGoingDown[S any](power Power, plan *Plan[S]) bool {
	return power == Stopped || power == Stopping && len(plan.StillPending) == 0
}

// planRestart returns the attributes that will restart the guest, and the unknown ones that may.
func (c *call[S]) planRestart(plan *Plan[S], power Power) (certain, possible []string) {
	policy := c.restartPolicy(plan)
	plan.NeverRestarts = tfvalue.AsString(policy) == generic.RestartNever
	resumed := power == Paused && (plan.Power == Running || plan.PowerUnknown != "")
	if plan.Power == Stopped || !power.runs() && !resumed {
		return nil, nil
	}

	certain, possible = c.restartCauses(plan)
	if plan.NeverRestarts {
		c.warnOfWaitingChanges(plan, certain)
		return nil, nil
	}
	if len(certain) == 0 && len(possible) == 0 {
		return nil, nil
	}
	var undecided []string
	if tfvalue.Unknown(policy) {
		undecided = append(undecided, "restart")
	}
	if plan.PowerUnknown != "" {
		undecided = append(undecided, plan.PowerUnknown)
	}
	if len(undecided) > 0 && len(certain) > 0 {
		return nil, slices.Concat(undecided, certain, possible)
	}
	return certain, possible
}

// restartPolicy returns the guest's own value of restart, or else the provider's, which may be unknown.
func (c *call[S]) restartPolicy(plan *Plan[S]) tftypes.Value {
	switch {
	case !plan.Values.Null("restart"):
		return plan.Values["restart"]
	case !tfvalue.Null(plan.Restart):
		return plan.Restart
	case !c.Configured:
		return tfvalue.UnknownOf(tftypes.String)
	}
	return tfvalue.String(c.defaultRestart)
}

// restartCauses lists what needs a restart, and what may, if the guest runs and may be restarted.
func (c *call[S]) restartCauses(plan *Plan[S]) (certain, possible []string) {
	certain = plan.Steps.Restarting()
	if c.private.Owed != "" {
		certain = sortedSet(slices.Concat(certain, plan.StillPending))
	}
	certain, notTaken := c.private.splitNotTaken(certain, plan.Values)
	if len(notTaken) > 0 {
		c.warn("is not restarted again for "+list(notTaken),
			"The engine did not keep that value after the last restart. Change it, or leave it out.")
	}
	possible = slices.Clone(plan.MayRestart)

	// The first value of restart_triggers is only recorded, and removing the attribute asks for nothing.
	before, after := c.Prior["restart_triggers"], plan.Values["restart_triggers"]
	switch {
	case tfvalue.Null(before) || tfvalue.Null(after):
	case !after.IsFullyKnown():
		possible = append(possible, "restart_triggers")
	case !tfvalue.Equal(before, after):
		certain = slices.Insert(certain, 0, "restart_triggers")
	}
	return certain, sortedSet(possible)
}

// warnOfWaitingChanges says what becomes of the changes that need a restart when none is allowed.
func (c *call[S]) warnOfWaitingChanges(plan *Plan[S], causes []string) {
	if !plan.Changed {
		return
	}
	stuck := plan.Steps.Where(isOffline).Attributes()
	if len(stuck) > 0 {
		c.warn("cannot change "+list(stuck)+` while restart is "never"`,
			"The engine takes this only while the guest is stopped and cannot queue it, so it stays in every plan, "+
				`even after a reboot. Apply while the guest is stopped, or set restart = "when_required".`)
	}
	queued := slices.DeleteFunc(causes, func(attribute string) bool { return slices.Contains(stuck, attribute) })
	if len(queued) > 0 {
		c.warn("has changes that wait for a restart: "+list(queued),
			`It keeps running, because restart is "never". Restart it yourself, or set restart = "when_required".`)
	}
}
