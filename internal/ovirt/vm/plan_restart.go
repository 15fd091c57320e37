package vm

import (
	"cmp"
	"slices"

	"github.com/virtform/virtform/internal/reconcile"
)

// restart gathers what decides on a restart.
func (p *plan) restart(all steps, defaultRestart string) reconcile.Restart {
	r := reconcile.Restart{
		Guest:    p.want.title(),
		Running:  p.keepsRunning(),
		Never:    cmp.Or(p.planned.String("restart"), defaultRestart) == reconcile.RestartNever && !p.config.Unknown("restart"),
		Required: all.Restarting(),
		Possible: p.unknownCosts(),
		Count:    p.prior.Int("restart_count"),
	}
	if p.rec.Owed {
		r.Required = append(r.Required, slices.DeleteFunc(p.prior.Strings("pending_changes"), p.changes)...)
	}
	requested, possible := reconcile.Triggered(p.prior["restart_triggers"], p.planned["restart_triggers"])
	undecided := p.config.Unknown("restart") || p.config.Unknown("power_state")
	if possible || requested && undecided {
		r.Possible = append(r.Possible, "restart_triggers")
	}
	if r.Requested = requested && !undecided; undecided {
		r.Possible, r.Required = append(r.Possible, r.Required...), nil
	}
	return r
}

// keepsRunning reports whether there is a guest that may be running both before and after the changes.
func (p *plan) keepsRunning() bool {
	switch power := p.have.power(); {
	case power == powerStopped, power == powerUnknown:
		return false
	case p.want.Power == "" && !p.config.Unknown("power_state"):
		return power == powerRunning
	}
	return p.want.Power != powerStopped
}

// unknownCosts lists the unknown values that could need a restart.
func (p *plan) unknownCosts() []string {
	var possible []string
	pinnable := p.planned.Unknown("placement_policy_affinity") || p.planned.String("placement_policy_affinity") == affinityPinned
	for _, s := range settings() {
		costly := s.deferrable() && s.Name != "lease" || s.Cost == markOffline || s.member == "placement_policy" && pinnable
		if costly && !p.config[s.Name].IsFullyKnown() {
			possible = append(possible, s.Name)
		}
	}
	if p.config.Unknown("disks") {
		possible = append(possible, "disks")
	}
	for key, w := range p.want.Disks {
		if p.config.Object("disks")[key].IsFullyKnown() {
			continue
		}
		if w.Frozen || w.Interface.Unknown || w.Bootable.Unknown || w.ReadOnly.Unknown || w.Active.Unknown {
			possible = append(possible, diskPath(key))
		}
	}
	slices.Sort(possible)
	return possible
}
