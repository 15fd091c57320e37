package vm

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest/actions"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

func rollbackAction() actions.Definition[actionTarget] {
	definition := actions.Rollback[actionTarget](actions.Arguments{
		"snapshot_id": actions.Text("The id of the snapshot to go back to. Set this or `snapshot_description`."),
		"snapshot_description": actions.Text("The description of the snapshot to go back to, which no other snapshot " +
			"of the VM may have."),
		"restore_memory": actions.Flag("Makes the VM's next start resume from the memory that the snapshot holds."),
		actions.DeleteLaterSnapshots: actions.Flag("Allows deleting the later snapshots, which oVirt does in every " +
			"rollback."),
		actions.DeleteLaterDisks: actions.Flag("Allows deleting the disks that the snapshot lacks, which oVirt does " +
			"in every rollback. That includes an `ovirt_disk` that was attached since."),
		actions.RevertStandaloneDisks: actions.Flag("Allows reverting the data of a disk that may not be the VM's own, " +
			"such as an `ovirt_disk`. The boot disk, the template's disks and those made for `disks` count as its own."),
	})
	definition.Validate = generic.RequireOne("snapshot_id", "snapshot_description")
	return definition
}

func snapshotLabel(snapshot *api.Snapshot) string {
	return fmt.Sprintf("%q (id %s)", snapshot.GetDescription(), snapshot.GetID())
}

// chooseSnapshot returns the snapshot that the arguments name, and those that were taken after it.
func chooseSnapshot(all []*api.Snapshot, arguments tfvalue.Object) (*api.Snapshot, []*api.Snapshot, error) {
	taken := slices.DeleteFunc(slices.Clone(all), func(s *api.Snapshot) bool {
		return s.GetSnapshotType() != api.SnapshotTypeRegular
	})
	var labels []string
	var matches []*api.Snapshot
	for _, snapshot := range taken {
		labels = append(labels, snapshotLabel(snapshot))
		if strings.EqualFold(snapshot.GetID(), arguments.String("snapshot_id")) ||
			arguments.Known("snapshot_description") && snapshot.GetDescription() == arguments.String("snapshot_description") {
			matches = append(matches, snapshot)
		}
	}
	if len(matches) != 1 {
		return nil, nil, fmt.Errorf("%d of its snapshots match %q; set snapshot_id to one of these: %s", len(matches),
			cmp.Or(arguments.String("snapshot_id"), arguments.String("snapshot_description")),
			cmp.Or(strings.Join(labels, ", "), "it has none"))
	}
	chosen := matches[0]
	isNotLater := func(s *api.Snapshot) bool { return s == chosen || s.GetDate() < chosen.GetDate() }
	return chosen, slices.DeleteFunc(taken, isNotLater), nil
}

func (t actionTarget) PlanRollback(ctx context.Context, arguments tfvalue.Object) (*actions.RollbackPlan, error) {
	all, err := engine.List(ctx, t.client, api.ListVmSnapshots(t.id))
	if err != nil {
		return nil, err
	}
	chosen, later, err := chooseSnapshot(all, arguments)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(all, engine.InPreview); i >= 0 && all[i] != chosen {
		return nil, fmt.Errorf("it previews snapshot %s; commit or undo that first", snapshotLabel(all[i]))
	}
	plan := &actions.RollbackPlan{Snapshot: snapshotLabel(chosen)}
	for _, snapshot := range later {
		plan.Losses = append(plan.Losses, actions.Loss{Argument: actions.DeleteLaterSnapshots, Effect: effect.Effect{
			Kind: effect.DeleteData, ID: snapshot.GetID(), Name: "the later snapshot " + snapshotLabel(snapshot),
		}})
	}
	diskLosses, err := t.diskLosses(ctx, chosen, all)
	plan.Losses = append(plan.Losses, diskLosses...)
	plan.Run = func(ctx context.Context) error {
		err := t.client.RollBack(ctx, t.id, chosen.GetID(), arguments.Bool("restore_memory"))
		return cmp.Or(err, t.reload(ctx))
	}
	return plan, err
}

// diskLosses lists the disks that going back to a snapshot destroys, and the standalone ones that it reverts.
func (t actionTarget) diskLosses(
	ctx context.Context, chosen *api.Snapshot, all []*api.Snapshot,
) ([]actions.Loss, error) {
	held, err := engine.List(ctx, t.client, api.ListVmSnapshotDisks(t.id, chosen.GetID()))
	if err != nil {
		return nil, err
	}
	attachments, err := t.client.ListAttachments(ctx, t.id)
	if err != nil {
		return nil, err
	}
	// During a preview, the disks that are at stake are those of the state that it has replaced.
	if i := slices.IndexFunc(all, engine.IsStateBeforePreview); i >= 0 {
		hidden, err := engine.List(ctx, t.client, api.ListVmSnapshotDisks(t.id, all[i].GetID()))
		if err != nil {
			return nil, err
		}
		for _, disk := range hidden {
			if !slices.ContainsFunc(attachments, func(a *api.DiskAttachment) bool { return a.GetID() == disk.GetID() }) {
				attachments = append(attachments, &api.DiskAttachment{Disk: disk})
			}
		}
	}
	// If the template cannot be read, its disks count as standalone, which errs on the side of refusing.
	origin := cmp.Or(t.observed.current.String("original_template.id"), t.observed.current.String("template.id"))
	inherited, _ := templateDisks(ctx, t.client, origin)

	var losses []actions.Loss
	for _, attachment := range attachments {
		disk := attachment.GetDisk()
		lost := effect.Effect{ID: disk.GetID(), Name: fmt.Sprintf("disk %q (id %s)", disk.GetAlias(), disk.GetID())}
		switch {
		case disk.GetShareable() || disk.GetStorageType() == api.DiskStorageTypeLun:
		case !slices.ContainsFunc(held, func(d *api.Disk) bool { return d.GetID() == disk.GetID() }):
			lost.Kind = effect.DeleteData
			losses = append(losses, actions.Loss{Effect: lost, Argument: actions.DeleteLaterDisks})
		case !attachment.GetBootable() && !wasMadeForVM(disk, inherited):
			lost.Kind, lost.Name = effect.Overwrite, "the standalone "+lost.Name
			losses = append(losses, actions.Loss{Effect: lost, Argument: actions.RevertStandaloneDisks})
		}
	}
	return losses, nil
}

// portalAlias matches the alias that the engine gives a disk that is made for a VM.
var portalAlias = regexp.MustCompile(`_Disk\d+$`)

// wasMadeForVM tells a VM's own data disk from a standalone one. The engine records no owner, but the id of
// a disk that was made for a key of the attribute disks is a hash, and any other is random.
func wasMadeForVM(disk *api.Disk, inherited templateDiskSet) bool {
	const hashedVersion = 5
	id, _ := uuid.Parse(disk.GetID()) // Anything else has version 0.
	return id.Version() == hashedVersion || portalAlias.MatchString(disk.GetAlias()) ||
		slices.ContainsFunc(inherited.disks, func(d Disk) bool { return d.Alias == disk.GetAlias() })
}
