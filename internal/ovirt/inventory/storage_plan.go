package inventory

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/tfvalue"
)

// storageNeeds has the attributes that each type of storage requires.
var storageNeeds = map[string][]string{
	"nfs":        {"storage_address", "storage_path"},
	"iscsi":      {"storage_address", "storage_target", "lun_ids"},
	"fcp":        {"lun_ids"},
	"glusterfs":  {"storage_path", "storage_vfs_type"},
	"posixfs":    {"storage_path", "storage_vfs_type"},
	localStorage: {"storage_path"},
}

func validateDomain(config tfvalue.Object, diags *diag.Diagnostics) {
	storageType := config.String("storage_type")
	for _, name := range storageNeeds[storageType] {
		if config.Null(name) {
			diags.AddAttributeError(path.Root(name), "Missing "+name, fmt.Sprintf("A domain with storage_type = %q needs it.", storageType))
		}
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
				plan.Diagnostics.AddAttributeError(path.Root("lun_ids"), fmt.Sprintf("Storage domain %q cannot shrink", name),
					fmt.Sprintf("The LUN %s may hold data. Keep it in lun_ids.", id))
			}
		}
	}
	if plan.Prior.String("data_center_id") != "" && !plan.Config.Null("data_center_id") && !tfvalue.Equal(plan.Planned["data_center_id"], plan.Prior["data_center_id"]) {
		plan.Diagnostics.AddWarning(fmt.Sprintf("This plan detaches storage domain %q from its data center", name), detachment(plan.Planned))
	}
}

func detachment(values tfvalue.Object) string {
	if values.Bool("force_detach") {
		return "Its data stays on the storage. As force_detach is set, the engine forgets the disks on it, and the VMs and templates that have them."
	}
	return "Its data stays on the storage. If it still holds disks by then, the apply fails and leaves it as it is."
}

func domainDestroyWarning(prior tfvalue.Object) string {
	if prior.Bool("format") {
		return "As format is set, the storage is formatted: every disk on it is erased, and the VMs and templates that have one are gone."
	}
	return detachment(prior)
}
