package disk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// attachedAttribute holds the ids of all the VM's disks, so that a plan can name those that have no
// block.
const attachedAttribute = "attached_disk_ids"

func planAttachments(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	if !plan.Changed() || len(plan.Replace) > 0 {
		return
	}
	deletes := mayBeSet(plan.Planned, "remove_unmanaged")
	for _, detachment := range plannedDetachments(ctx, c, plan) {
		plan.Effects = append(plan.Effects, detachment)
		if deletes {
			deletion := detachment
			deletion.Kind = effect.DeleteData
			deletion.Possible = deletion.Possible || plan.Planned.Unknown("remove_unmanaged")
			plan.Effects = append(plan.Effects, deletion)
		}
	}
	warnOfDeletions(plan)
	isCertain := func(e effect.Effect) bool { return !e.Possible }
	if plan.Prior == nil && !deletes && slices.ContainsFunc(plan.Effects, isCertain) {
		plan.WarnOfFinding("Disks that ovirt_disk_attachments does not list will be detached",
			"That is what detach_unmanaged asks for. They keep their data, and planned_effects names them.")
	}
	for _, block := range plan.Planned.Objects("attachment") {
		warnIfReplugged(blockFor(plan.Prior, block.String("disk_id")), block, plan.Diagnostics)
	}
}

func mayBeSet(values tfvalue.Object, name string) bool {
	return values.Bool(name) || values.Unknown(name)
}

func plannedDetachments(ctx context.Context, c *engine.Client, plan *generic.Planning) effect.List {
	blocks := plan.Planned.Objects("attachment")
	// A block with an unknown id may turn out to name any of the disks.
	uncertain := plan.Planned.Unknown("attachment") ||
		slices.ContainsFunc(blocks, func(block tfvalue.Object) bool { return !block.Known("disk_id") })
	var effects effect.List
	add := func(diskID string, possible bool) {
		if blockFor(plan.Planned, diskID) == nil {
			detachment := detachmentOf(diskID)
			detachment.Possible = possible || uncertain
			effects = append(effects, detachment)
		}
	}
	for _, block := range plan.Prior.Objects("attachment") {
		add(block.String("disk_id"), false)
	}
	if mayBeSet(plan.Planned, "detach_unmanaged") || mayBeSet(plan.Planned, "remove_unmanaged") {
		attached, known := attachedDisks(ctx, c, plan)
		if !known {
			effects = append(effects, effect.Effect{Kind: effect.Detach, Possible: true})
		}
		for _, diskID := range attached {
			if blockFor(plan.Prior, diskID) == nil {
				add(diskID, !detachesUnmanaged(plan.Planned))
			}
		}
	}
	slices.SortFunc(effects, func(a, b effect.Effect) int { return strings.Compare(a.ID, b.ID) })
	return effects
}

// attachedDisks returns the VM's disks as of the last refresh. A create has no state, so it asks the
// engine. If the disks have changed when OpenTofu plans again during apply, OpenTofu stops the apply.
func attachedDisks(ctx context.Context, c *engine.Client, plan *generic.Planning) (ids []string, known bool) {
	if plan.Prior != nil {
		return plan.Prior.Strings(attachedAttribute), plan.Prior.Known(attachedAttribute)
	}
	if c == nil || !plan.Planned.Known("vm_id") {
		return nil, false
	}
	attachments, err := c.ListAttachments(ctx, plan.Planned.String("vm_id"))
	return diskIDs(attachments), err == nil
}

func warnOfDeletions(plan *generic.Planning) {
	deletions := plan.Effects.OfKind(effect.DeleteData)
	if len(deletions) == 0 {
		return
	}
	verb := "may be"
	var names []string
	for _, deletion := range deletions {
		if !deletion.Possible {
			verb = "will be"
		}
		if deletion.ID != "" {
			names = append(names, deletion.Name)
		}
	}
	subject := "Disks that ovirt_disk_attachments does not list"
	if len(names) > 0 {
		subject += " (" + strings.Join(names, ", ") + ")"
	}
	warn := plan.Diagnostics.AddWarning
	if plan.Prior == nil {
		warn = plan.WarnOfFinding
	}
	warn(fmt.Sprintf("%s %s deleted", subject, verb),
		"That is what remove_unmanaged asks for, and it includes the disks that came with the template. "+
			"A disk is only detached if another VM has it too. Use detach_unmanaged to keep them all.")
}

func attachmentsDestroyEffects(values tfvalue.Object, _ wire.Object) effect.List {
	var effects effect.List
	for _, block := range values.Objects("attachment") {
		effects = append(effects, detachmentOf(block.String("disk_id")))
	}
	slices.SortFunc(effects, func(a, b effect.Effect) int { return strings.Compare(a.ID, b.ID) })
	return effects
}

func attachmentDestroyEffects(values tfvalue.Object, _ wire.Object) effect.List {
	return effect.List{detachmentOf(values.String("id"))}
}

func detachmentOf(diskID string) effect.Effect {
	return effect.Effect{Kind: effect.Detach, ID: diskID, Name: "disk " + diskID}
}
