package inventory

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// requiredByStorageType has the attributes that each type of storage requires.
var requiredByStorageType = map[string][]string{
	"nfs":        {"storage_address", "storage_path"},
	"iscsi":      {"storage_address", "storage_target", "lun_ids"},
	"fcp":        {"lun_ids"},
	"glusterfs":  {"storage_path", "storage_vfs_type"},
	"posixfs":    {"storage_path", "storage_vfs_type"},
	localStorage: {"storage_path"},
}

func validateDomain(config tfvalue.Object, diags *diag.Diagnostics) {
	storageType := config.String("storage_type")
	for _, name := range requiredByStorageType[storageType] {
		if config.Null(name) {
			diags.AddAttributeError(path.Root(name), "Missing "+name,
				fmt.Sprintf("A domain with storage_type = %q needs it.", storageType))
		}
	}
	if storageType == localStorage && config.Null("host_id") && config.Null("data_center_id") {
		diags.AddAttributeError(path.Root("host_id"), "Missing host_id", "Set it to the host that has the directory.")
	}
}

func planDomain(_ context.Context, _ *engine.Client, plan *generic.Planning) {
	if plan.Prior == nil || len(plan.Replace) > 0 {
		return
	}
	name := plan.Prior.String("name")
	if plan.Planned["lun_ids"].IsFullyKnown() {
		for _, id := range plan.Prior.Strings("lun_ids") {
			if !slices.Contains(plan.Planned.Strings("lun_ids"), id) {
				plan.Diagnostics.AddAttributeError(path.Root("lun_ids"),
					fmt.Sprintf("Storage domain %q cannot shrink", name),
					fmt.Sprintf("The LUN %s may hold data. Keep it in lun_ids.", id))
			}
		}
	}
	planDomainEffects(plan)
}

func planDomainEffects(plan *generic.Planning) {
	stop := ownEffect(effect.Stop, domainNoun, plan.Prior)
	mayMove, moves := attributeChange(plan, "data_center_id")
	if mayEnter, enters := entersMaintenance(plan); mayEnter {
		addEffects(plan, enters, stop)
	}
	if !mayMove {
		return
	}
	if plan.Prior.String("data_center_id") == "" {
		// A domain is attached as active, and only then put into maintenance.
		if plan.Config.Bool("maintenance") || plan.Config.Unknown("maintenance") {
			addEffects(plan, moves && plan.Config.Known("maintenance"), stop)
		}
		return
	}
	addEffects(plan, moves, stop, ownEffect(effect.Detach, domainNoun, plan.Prior))
	if mayForce(plan.Planned) {
		addEffects(plan, moves && plan.Planned.Known("force_detach"), forgottenContents(plan.Prior)...)
	}
	domain := stop.Name + " from its data center"
	warnOfPlan(plan, moves, "detaches "+domain, "may detach "+domain, detachmentWarning(plan.Planned))
}

func mayForce(values tfvalue.Object) bool {
	return values.Bool("force_detach") || values.Unknown("force_detach")
}

// forgottenContents returns the disks and VMs that a forced detachment removes from the engine.
func forgottenContents(prior tfvalue.Object) effect.List {
	if !mayDetachWithDisks(prior) {
		// The last refresh did not list them, because neither format nor force_detach was set.
		return effect.List{{Kind: effect.Delete, Possible: true}}
	}
	var effects effect.List
	for _, e := range effect.OnDestroy(prior) {
		if e.ID != prior.String("id") {
			e.Kind = effect.Delete
			effects = append(effects, e)
		}
	}
	return effects
}

func detachmentWarning(values tfvalue.Object) string {
	if mayForce(values) {
		return "Its data stays on the storage. As force_detach is set, " +
			"the engine forgets the disks on it, and the VMs and templates that have them."
	}
	return "Its data stays on the storage. If it still holds disks by then, the apply fails and leaves it as it is."
}

func domainDestroyWarning(prior tfvalue.Object) string {
	if prior.Bool("format") {
		return "As format is set, the storage is formatted: every disk on it is erased, " +
			"and the VMs and templates that have one are gone."
	}
	return detachmentWarning(prior)
}
