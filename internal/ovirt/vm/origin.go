package vm

import (
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/tfvalue"
)

// replacement lists the attributes whose change needs another VM. Only another origin does.
func (p *plan) replacement() path.Paths {
	var changed path.Paths
	if p.changes("template_id") {
		changed = append(changed, path.Root("template_id"))
	}
	if p.changesClone() {
		changed = append(changed, path.Root("clone"))
	}
	if p.changes("snapshot_id") && !p.planned.Null("snapshot_id") {
		changed = append(changed, path.Root("snapshot_id"))
	}
	switch {
	case p.rec.Imported && !p.contradictsOrigin():
		p.warnRecordedOrigin()
	case len(changed) > 0:
		p.checkReplacement(changed[0])
		return changed
	default:
		p.warnOverride()
	}
	return nil
}

// contradictsOrigin reports whether template_id is not the template that the
// engine names for an imported VM. Blank says nothing, as the engine gives it to
// clones and to VMs from elsewhere; nor does the template of a VM that follows the latest version.
func (p *plan) contradictsOrigin() bool {
	reported := p.prior.String("template_id") != engine.BlankTemplateID && !p.prior.Bool("use_latest_template_version")
	return reported && p.changes("template_id") && !tfvalue.Equal(p.planned["template_id"], p.prior["effective_template_id"])
}

func (p *plan) warnRecordedOrigin() {
	if p.changes("template_id") || p.planned.Known("clone") && p.changesClone() {
		guest.Warn(p.diags, p.want.notice("was imported, so its origin is only recorded",
			"The engine cannot confirm template_id and clone, and the VM stays as it is. To make it again from them, apply with -replace.")...)
	}
}

// changesClone ignores a VM from Blank, which has no disk to copy.
func (p *plan) changesClone() bool {
	return p.prior.String("template_id") != engine.BlankTemplateID && (p.planned.Unknown("clone") || p.planned.Bool("clone") != p.prior.Bool("clone"))
}

// checkReplacement warns of the disks that go with the VM, and refuses to lose a data disk.
func (p *plan) checkReplacement(cause path.Path) {
	checkUnprotected(p.prior, p.diags)
	name, latest := title(p.prior.String("name")), map[string]DiskWish{}
	maps.Copy(latest, entries(p.prior["disks"], diskWish))
	maps.Copy(latest, p.want.Disks)
	// An imported disk is the VM's own once a key stands for it.
	bound, _ := bindDisks(recall(p.prior, p.prior, p.rec), p.want)
	data := disksWhere(p.rec.Disks, func(d Disk) bool {
		if key := bound.keyOf(d); d.Found && key != "" {
			d.Key, d.Owned = key, !p.want.Disks[key].DiskID.given()
		}
		return d.doomed() && !d.Born && !latest[d.Key].DeleteOnRemove
	})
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
