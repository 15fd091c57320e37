package disk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

func planDisk(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	// Removing a LUN from the engine leaves its data on the SAN.
	if !plan.Prior.Known("lun_id") {
		refuseDataLoss(plan)
	}
	refuseShrinking(ctx, c, plan)
	planMove(plan)
}

func planImage(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	if plan.Config.Null(diskOrigin.File) && !plan.Config.Null(diskOrigin.URL) {
		plan.Planned[diskOrigin.File] = tfvalue.OptionalString("")
	}
	if plan.Prior == nil && !diskOrigin.IsSet(plan.Config) {
		plan.Diagnostics.AddAttributeError(path.Root(diskOrigin.File), "Missing source_file or url",
			"Set one of them to create this ovirt_disk_from_image. Only an imported one can leave both out.")
	}
	// Another image means that the user wants the content replaced.
	if changed := diskOrigin.Changes(plan.Prior, plan.Planned); len(changed) > 0 {
		plan.Replace = append(plan.Replace, changed...)
	} else {
		refuseDataLoss(plan)
	}
	checkReplacingImage(ctx, c, plan)
	planMove(plan)
}

// refuseDataLoss fails a plan that would replace the disk because of an edit. An unknown value is
// planned as an update, and checked when OpenTofu plans again during apply.
//
// OpenTofu does not tell a provider about -replace, so the error would block that too. The advice in
// the error works because OpenTofu plans the new disk without applying ignore_changes.
func refuseDataLoss(plan *generic.Planning) {
	edited := slices.DeleteFunc(plan.Replace, plan.Planned.Unknown)
	plan.Replace = nil
	if len(edited) == 0 {
		return
	}
	names := strings.Join(edited, ", ")
	plan.Diagnostics.AddAttributeError(path.Root(edited[0]),
		fmt.Sprintf("Changing %s would delete the data of %s", names, describe(plan.Prior)),
		fmt.Sprintf("An existing disk cannot take this change. To keep the data, undo the edit, or add a second disk "+
			"and copy the data in the guest.\n\nTo give up the data, add `lifecycle { ignore_changes = [%s] }` to the "+
			"resource and apply with -replace=<its address>: the new disk gets the new value. "+
			"`tofu taint <its address>` does the same.", names))
}

func planMove(plan *generic.Planning) {
	const domain = "storage_domain_id"
	if plan.Prior == nil || plan.Planned.Null(domain) || tfvalue.Equal(plan.Planned[domain], plan.Prior[domain]) {
		return
	}
	move := diskEffect(effect.Migrate, plan.Prior)
	move.Reason = domain
	move.Possible = plan.Planned.Unknown(domain)
	plan.Effects = append(plan.Effects, move)
}

// destroyEffects lists the disk's deletion and its detachment from each VM that uses it. A detachment
// has the VM's id, so that a destroy can notice a VM that got the disk after the plan.
func destroyEffects(values tfvalue.Object, disk wire.Object) effect.List {
	removal := diskEffect(effect.DeleteData, values)
	if values.Known("lun_id") {
		removal.Kind = effect.Delete
	}
	effects := effect.List{removal}
	for _, vmID := range engine.DiskVMIDs(rest.Decode[*api.Disk](disk)) {
		name := fmt.Sprintf("%s from VM %s", describe(values), vmID)
		effects = append(effects, effect.Effect{Kind: effect.Detach, ID: vmID, Name: name})
	}
	return effects
}

// destroyWarning names the VMs that lose the disk. An unattached disk needs no warning, because the
// plan already shows its deletion.
func destroyWarning(prior tfvalue.Object) string {
	var vmIDs []string
	for _, detachment := range effect.OnDestroy(prior).OfKind(effect.Detach) {
		vmIDs = append(vmIDs, detachment.ID)
	}
	if len(vmIDs) == 0 {
		return ""
	}
	loss := "The disk is deleted with its data"
	if prior.Known("lun_id") {
		loss = "The LUN is removed from the engine"
	}
	return fmt.Sprintf("%s, and it is attached to VM %s.", loss, strings.Join(vmIDs, " and VM "))
}

func diskEffect(kind effect.Kind, values tfvalue.Object) effect.Effect {
	size := max(values.Int("actual_size"), declaredSize(values))
	return effect.Effect{Kind: kind, ID: values.String("id"), Name: describe(values), Size: size}
}

func describe(values tfvalue.Object) string {
	if alias := values.String("alias"); alias != "" {
		return fmt.Sprintf("disk %q", alias)
	}
	return "disk " + values.String("id")
}
