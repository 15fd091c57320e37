package vm

import (
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
)

// entryPlan is the plan of one entry of disks or nics.
type entryPlan struct{ planned, config tfvalue.Object }

// markUnknown marks the given attributes as known after apply, unless the entry sets them.
func (e entryPlan) markUnknown(attributes ...string) {
	for _, name := range attributes {
		if e.config.Null(name) {
			e.planned[name] = tfvalue.UnknownOf(e.planned[name].Type())
		}
	}
}

// planEntries calls edit for the planned entry of each key, and stores the result in the plan.
func (p *plan) planEntries(attribute string, keys []string, edit func(key string, e entryPlan)) {
	planned, config := p.planned.Object(attribute), p.config.Object(attribute)
	if planned == nil {
		return
	}
	for _, key := range keys {
		if e := (entryPlan{tfvalue.AsObject(planned[key]), tfvalue.AsObject(config[key])}); e.planned != nil {
			edit(key, e)
			planned[key] = e.planned.Value(planned[key].Type())
		}
	}
	p.planned[attribute] = planned.Value(p.planned[attribute].Type())
}

// planDisks completes the planned disks. It reports whether the apply may change them, or change what a
// destroy does to them.
func (p *plan) planDisks() bool {
	bound, _ := bindDisks(p.have, p.want) // Steps has reported its error.
	if p.rebuild.swaps {
		bound.rebuilt = p.rebuild.boot.ID
	}
	bound.check(p.have, p.want, p.diags)
	p.planEntries("disks", bound.keys, func(key string, e entryPlan) {
		w := p.want.Disks[key]
		d, exists := bound.disks[key]
		switch {
		case w.Ignored:
			return
		case d.Key != key:
			e.markUnknown("id", "actual_size", "size", "alias", "storage_domain_id",
				"interface", "format", "sparse", "bootable", "read_only")
		case w.grows(d) || w.Size.Unknown:
			e.markUnknown("actual_size")
		}
		matchIsFinal := d.Key == key || w.DiskID.Set || p.config.Known("name") && p.config["disks"].IsFullyKnown()
		if exists && matchIsFinal {
			e.planned["id"] = tfvalue.String(d.ID)
		}
		if bound.losesBootFlag(d, p.want) || p.changes("bios_type") {
			// Another chipset turns IDE into SATA, or back.
			e.markUnknown("bootable", "interface")
		}
	})
	p.planOwnership(bound)
	p.warnOfOmittedDisks()
	diskSteps := slices.Concat(bound.removalSteps(p.have, p.want), bound.diskSteps(p.have, p.want))
	return len(diskSteps) > 0 || p.changes("owned_disk_ids") || p.changes("disks")
}

// warnOfOmittedDisks warns that removing the attribute "disks" leaves the disks attached.
func (p *plan) warnOfOmittedDisks() {
	left := disksWhere(p.have.Disks, func(d Disk) bool { return d.Key != "" && d.Presence != deleted && !d.Bootable })
	if p.config.Null("disks") && len(left) > 0 {
		guest.Warn(p.diags, p.want.notice("no longer declares disks, which leaves them as they are",
			"Nothing is detached or deleted: %s. To take them off the VM, write disks = {} instead.", listDisks(left))...)
	}
}

func (p *plan) planOwnership(bound diskBinding) {
	bindingIsKnown := p.config["disks"].IsFullyKnown() && !p.config.Unknown("name")
	if !p.private.Seen || !bindingIsKnown || len(bound.keysNeedingNewDisk(p.want)) > 0 {
		p.markUnknown("owned_disk_ids")
		return
	}
	after := privateState{Disks: disksWhere(p.private.Disks, func(d Disk) bool { return !bound.isRemoved(d, p.want) })}
	bound.save(&after, p.want)
	p.planned["owned_disk_ids"] = ownedDiskIDs(after.Disks)
}

// planNICs completes the planned NICs and IP addresses. The addresses stay known unless the power or a NIC
// changes. It reports whether the guest may report new ones.
func (p *plan) planNICs(powerChanges bool) bool {
	bound := bindNICs(p.have, p.want)
	awaitsFirst := p.changes("wait_for_ip") && p.prior.Null("ip_address") && p.have.hasGuest()
	rewired := len(bound.steps(p.want)) > 0 || !p.config["nics"].IsFullyKnown()
	readdressed := powerChanges || awaitsFirst || rewired
	if readdressed {
		p.markUnknown("ip_addresses")
	}
	if readdressed && (rewired || !p.keepsStaticAddress()) {
		p.markUnknown("ip_address")
	}
	p.planEntries("nics", bound.keys, func(key string, e entryPlan) {
		if p.want.NICs[key].Ignored {
			return
		}
		e.planned["name"] = tfvalue.String(key)
		if bound.nics[key].Key != key {
			e.markUnknown("id", "vnic_profile_id", "interface", "mac", "ip_addresses")
		}
		if readdressed {
			e.markUnknown("ip_addresses")
		}
	})
	return readdressed
}

// keepsStaticAddress reports whether the guest has a static address now, and will have it after a restart.
func (p *plan) keepsStaticAddress() bool {
	keepsRunning := p.have.power() == powerRunning && p.want.Power != powerStopped && !p.config.Unknown("power_state")
	return keepsRunning && hasStaticAddress(p.prior) && !p.changes("initialization_nic")
}
