package vm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
)

// planRestart plans restart_count, and says what becomes of the changes that need a restart.
func (p *plan) planRestart(all steps, defaultRestart string) {
	r := p.restart(all, defaultRestart)
	if stuck := costing(guest.Offline, all).Restarting(); r.Running && r.Never && len(stuck) > 0 {
		r.Required = slices.DeleteFunc(r.Required, func(name string) bool { return slices.Contains(stuck, name) })
		guest.Warn(p.diags, p.want.notice("cannot change "+strings.Join(stuck, ", ")+` while restart is "never"`,
			"The engine takes this only while the VM is stopped and cannot queue it, so it stays in every plan, even after a reboot. "+
				`Apply while the VM is stopped, or set restart = "when_required".`)...)
	}
	queues := len(costing(guest.NextBoot, all)) > 0 && (r.Never || !r.Running || len(p.have.Running) > 0)
	if queues && p.have.alive() && p.want.Power != powerStopped && hasUndeclaredPassword(p.planned, p.config, p.rec) {
		guest.Warn(p.diags, p.want.notice("will lose the password of its initialization",
			"The engine erases a stored password when it applies a queued change. The guest's own password stays, but initializing it again would set none. "+
				"To keep it, declare root_password or root_password_wo in initialization.")...)
	}
	p.planned["restart_count"] = r.Plan(p.diags)
}

// restart gathers what decides on a restart.
func (p *plan) restart(all steps, defaultRestart string) guest.Restart {
	r := guest.Restart{
		Guest:    p.want.title(),
		Running:  p.keepsRunning(),
		Never:    cmp.Or(p.planned.String("restart"), defaultRestart) == generic.RestartNever && !p.config.Unknown("restart"),
		Required: all.Restarting(),
		Possible: p.unknownCosts(),
		Count:    p.prior.Int("restart_count"),
	}
	if p.rec.Owed {
		r.Required = append(r.Required, slices.DeleteFunc(p.prior.Strings("pending_changes"), p.changes)...)
	}
	requested, possible := guest.Triggered(p.prior["restart_triggers"], p.planned["restart_triggers"])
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
