package vm

import (
	"maps"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
)

// This file works out the possible effects of values that are known only after apply.

// unknownCosts lists the unknown values that could need a restart.
func (p *plan) unknownCosts() []string {
	var possible []string
	pinnable := p.planned.Unknown("placement_policy_affinity") ||
		p.planned.String("placement_policy_affinity") == affinityPinned
	for _, s := range settings() {
		costly := s.deferrable() && s.Name != "lease" ||
			s.Cost == costOffline ||
			s.rootField == "placement_policy" && pinnable ||
			s.Name == "os_type" && p.config.Null("timezone") // Another family brings another time zone.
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
		if w.Ignored || w.Interface.Unknown || w.Bootable.Unknown || w.ReadOnly.Unknown || w.Active.Unknown {
			possible = append(possible, diskPath(key))
		}
	}
	for _, d := range p.have.Disks {
		if p.mayRemoveUnmanaged() && d.unmanaged() && plugCost(p.have, d.Attachment).NeedsRestart() {
			possible = append(possible, keepUnmanagedName)
		}
	}
	slices.Sort(possible)
	return possible
}

func (p *plan) mayRemoveUnmanaged() bool { return p.config.Unknown(keepUnmanagedName) }

// unknownEffects lists what unknown values may delete, detach or move, beyond the effects of the steps.
func (p *plan) unknownEffects() effect.List {
	var effects effect.List
	may := func(e effect.Effect, reason string) {
		e.Possible = true
		e.Reason = reason
		effects = append(effects, e)
	}
	for _, d := range disksWhere(p.have.Disks, func(d Disk) bool { return d.Presence != deleted }) {
		reason := p.unknownDecidingRemoval("disks", d.Key, d.unmanaged() || d.Displaced)
		if reason != "" && d.Presence == attached {
			may(d.effect(effect.Detach), reason)
		}
		if reason == "disks" && p.have.PriorDisks[d.Key].DeleteOnRemove && !d.Bootable {
			may(d.effect(effect.DeleteData), reason)
		}
	}
	for _, n := range p.have.NICs {
		// An unknown entry cannot remove a NIC, because its key keeps that NIC whatever its values are.
		reason := p.unknownDecidingRemoval("nics", n.Key, n.unmanaged())
		if reason != "" && reason != nicPath(n.Key) && !n.Deleted {
			may(n.removal(), reason)
		}
	}
	if reason := p.unknownMove(); reason != "" {
		may(effect.Effect{Kind: effect.Migrate}, reason)
	}
	return effects
}

// markMigrationPossible marks the VM's migration as only possible if an unknown value may cancel it.
func (p *plan) markMigrationPossible(all steps) {
	deciding := []string{"power_state", "placement_policy_affinity", "placement_policy_host_ids"}
	if !slices.ContainsFunc(deciding, func(name string) bool { return !p.config[name].IsFullyKnown() }) {
		return
	}
	for _, s := range all {
		if slices.Contains(s.Effects, migration(p.have)) {
			s.Effects[0].Possible = true
		}
	}
}

// unknownDecidingRemoval names the unknown value that decides whether a device stays, or returns "".
func (p *plan) unknownDecidingRemoval(attribute, key string, unmanaged bool) string {
	switch {
	case key == "" && !unmanaged, p.config.Null(attribute):
		return ""
	case p.config.Unknown(attribute):
		return attribute
	case key == "" && p.mayRemoveUnmanaged():
		return keepUnmanagedName
	case tfvalue.Unknown(p.config.Object(attribute)[key]):
		return entryPath(attribute, key)
	}
	return ""
}

// unknownMove names an unknown value that may move the VM or one of its disks, or returns "".
func (p *plan) unknownMove() string {
	for _, name := range []string{"host_id", "disks"} {
		if p.config.Unknown(name) {
			return name
		}
	}
	if !p.config[overrideBlock].IsFullyKnown() {
		return overrideBlock
	}
	bound, _ := bindDisks(p.have, p.want) // Steps has reported its error.
	for _, key := range slices.Sorted(maps.Keys(p.want.Disks)) {
		w := p.want.Disks[key]
		_, hasDisk := bound.disks[key]
		unknownTarget := w.Domain.Unknown && (hasDisk || w.DiskID.given())
		unknownDisk := w.Domain.given() && bound.undecidedKey(key, p.want)
		if w.Unknown || unknownTarget || unknownDisk {
			return diskPath(key)
		}
	}
	return ""
}
