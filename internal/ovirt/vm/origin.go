package vm

import (
	"maps"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// replacement lists the changed attributes that force a new VM. Only a change of its origin does that.
func (p *plan) replacement() []string {
	var changed []string
	if p.changes("template_id") && !p.want.Origin.given() {
		changed = append(changed, "template_id")
	}
	// An import can only guess at clone, which is no reason to replace a VM that is being rebuilt.
	onlyRecords := p.private.Imported && p.want.Origin.given()
	if p.changesClone() && !onlyRecords {
		changed = append(changed, "clone")
	}
	if p.changes("snapshot_id") && !p.planned.Null("snapshot_id") {
		changed = append(changed, "snapshot_id")
	}
	switch {
	case onlyRecordsOrigin(p.planned, p.prior, p.private):
		p.warnRecordedOrigin()
	case len(changed) > 0:
		return changed
	default:
		p.warnOverride()
	}
	return nil
}

// onlyRecordsOrigin reports whether the VM was just imported, and template_id does not contradict what is known of
// its template. Blank proves nothing, because the engine reports it for clones and for VMs from other systems.
// Neither does the template of a VM that follows the latest version.
func onlyRecordsOrigin(planned, prior tfvalue.Object, private *privateState) bool {
	unproven := prior.String(originName) == engine.BlankTemplateID || prior.Bool("use_latest_template_version") ||
		tfvalue.Equal(planned[originName], prior["effective_template_id"])
	agrees := tfvalue.Equal(planned[originName], prior[originName])
	return private.Imported && (agrees || unproven && provenOrigin(private.Disks) == "")
}

// rebuildOrigin returns template_id if a change of it rebuilds the VM.
func rebuildOrigin(planned, prior tfvalue.Object, private *privateState) Option[string] {
	if prior == nil || !guest.Rebuilds(planned) || onlyRecordsOrigin(planned, prior, private) {
		return Option[string]{}
	}
	return option(planned[originName], tfvalue.AsString)
}

func (p *plan) warnRecordedOrigin() {
	if p.changes("template_id") || p.planned.Known("clone") && p.changesClone() {
		guest.Warn(p.diags, p.want.notice("was imported, so its origin is only recorded",
			"The engine cannot confirm template_id and clone, and the VM stays as it is. "+
				"To make it again from them, apply with -replace.")...)
	}
}

// changesClone reports whether clone changes. It ignores a VM from Blank, which has no disk to copy.
func (p *plan) changesClone() bool {
	if p.prior.String("template_id") == engine.BlankTemplateID {
		return false
	}
	return p.planned.Unknown("clone") || p.planned.Bool("clone") != p.prior.Bool("clone")
}

// dataDiskIDs lists the data disks that a replacement would delete although delete_on_remove does not allow
// it.
func (p *plan) dataDiskIDs() []string {
	latest := map[string]DiskSpec{}
	maps.Copy(latest, p.have.PriorDisks)
	maps.Copy(latest, p.want.Disks)
	bound, _ := bindDisks(p.have, p.want) // The plan of the new VM reports an ambiguous key.
	var ids []string
	for _, d := range p.have.Disks {
		// An imported disk belongs to the VM as soon as a key refers to it.
		if key := bound.keyOf(d); d.Imported && key != "" {
			d.Key = key
			d.Owned = !p.want.Disks[key].DiskID.given()
		}
		if d.deletedWithVM() && !d.FromTemplate && !latest[d.Key].DeleteOnRemove {
			ids = append(ids, d.ID)
		}
	}
	return ids
}
