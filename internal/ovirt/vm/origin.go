package vm

import (
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/reconcile"
)

// replacement lists the attributes whose change needs another VM. Only another origin does.
func (p *plan) replacement() path.Paths {
	var changed path.Paths
	if p.changes("template_id") {
		changed = append(changed, path.Root("template_id"))
	}
	if p.prior.String("template_id") != engine.BlankTemplateID && (p.planned.Unknown("clone") || p.planned.Bool("clone") != p.prior.Bool("clone")) {
		changed = append(changed, path.Root("clone"))
	}
	if p.changes("snapshot_id") && !p.planned.Null("snapshot_id") {
		changed = append(changed, path.Root("snapshot_id"))
	}
	switch {
	case p.rec.Imported:
		p.warnRecordedOrigin()
	case len(changed) > 0:
		p.checkReplacement(changed[0])
		return changed
	default:
		p.warnOverride()
	}
	return nil
}

func (p *plan) warnRecordedOrigin() {
	if reported := p.prior.String("template_id"); reported != engine.BlankTemplateID && p.planned.Known("template_id") && p.changes("template_id") {
		reconcile.Warn(p.diags, p.want.notice("was imported, so its template_id is only recorded",
			"The engine says that it was made from template %s. To make it again from the configured one, apply with -replace.", reported)...)
	}
}

// checkReplacement warns of the disks that go with the VM, and refuses to lose a data disk.
func (p *plan) checkReplacement(cause path.Path) {
	checkUnprotected(p.prior, p.diags)
	name, latest := title(p.prior.String("name")), map[string]DiskWish{}
	maps.Copy(latest, entries(p.prior["disks"], diskWish))
	maps.Copy(latest, p.want.Disks)
	data := disksWhere(p.rec.Disks, func(d Disk) bool { return d.doomed() && !d.Born && !latest[d.Key].DeleteOnRemove })
	if len(data) > 0 {
		p.diags.AddAttributeError(cause, fmt.Sprintf("Replacing %s would delete its data", name), fmt.Sprintf(
			"Another %[1]s needs another VM, and %[2]s would be deleted with this one. To keep the VM, add %[1]s to lifecycle.ignore_changes. "+
				"To keep the data, make the disk a standalone ovirt_disk, and apply it as disk_id first. "+
				"To let the data go, run \"tofu taint\" on the VM, or set delete_on_remove = true.", cause, listDisks(data)))
		return
	}
	detail := fate(p.rec.Disks)
	if p.planned.Unknown(cause.String()) {
		detail += " The new value is known only after apply, which counts as a change."
	}
	p.diags.AddAttributeWarning(cause, fmt.Sprintf("%s will be replaced for another %s, and its disks go with it", name, cause), detail)
}
