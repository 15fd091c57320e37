package guestaction

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/guest/actions"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/snapshot"
)

func rollbackAction() actions.Definition[target] {
	definition := actions.Rollback[target](actions.Arguments{
		"snapshot_name": actions.RequiredText("The snapshot to go back to. One that holds memory leaves the VM running."),
		actions.DeleteLaterSnapshots: actions.Flag("Allows deleting later snapshots where they are in the way. ZFS " +
			"can only go back to its newest snapshot. On other storages they are always kept."),
		actions.RevertStandaloneDisks: actions.Flag("Allows reverting the data of a volume in the snapshot that is " +
			"not the guest's own, such as a `proxmox_disk`."),
	})
	definition.Validate = func(arguments tfvalue.Object, diags *diag.Diagnostics) {
		snapshot.ValidateName(arguments, "snapshot_name", diags)
	}
	return definition
}

// rollback collects the plan of one rollback.
type rollback struct {
	target
	plan    actions.RollbackPlan
	current *driver.Guest
	// disks are the volumes whose data the snapshot holds.
	disks []string
	// inTheWay names the later snapshots that must be deleted first, newest first.
	inTheWay []string
}

func (t target) PlanRollback(ctx context.Context, arguments tfvalue.Object) (*actions.RollbackPlan, error) {
	name := arguments.String("snapshot_name")
	snapshots, err := snapshot.List(ctx, t.Machine)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(snapshots, func(s engine.Snapshot) bool { return s.Name == name && !s.Unfinished })
	if at < 0 {
		var names []string
		for _, other := range snapshots {
			names = append(names, other.Name)
		}
		return nil, fmt.Errorf("it has no complete snapshot named %q; check snapshot_name. Its snapshots are: %s",
			name, cmp.Or(strings.Join(names, ", "), "none"))
	}
	r := &rollback{target: t}
	if r.current, err = t.ReadGuest(ctx); err != nil {
		return nil, err
	}
	err = t.OnItsNode(ctx, func(g engine.Guest) error {
		if err := r.checkVolumes(ctx, g, name); err != nil {
			return err
		}
		return r.checkLaterSnapshots(ctx, g, snapshots[:at])
	})
	if snapshots[at].Memory {
		r.plan.Notes = append(r.plan.Notes, "The snapshot holds memory, so the VM runs on from that moment.")
	}
	r.plan.Snapshot = strconv.Quote(name)
	r.plan.Run = func(ctx context.Context) error { return r.run(ctx, name) }
	return &r.plan, err
}

func isDisk(use engine.VolumeUse) bool {
	isCD := slices.Contains(strings.Split(use.Drive, ","), "media=cdrom")
	return driver.StorageOf(use.Volume) != "" && !isCD && !use.Unused() && use.Slot != "vmstate"
}

// checkVolumes finds the standalone disks that the rollback reverts, and the disks that it detaches.
func (r *rollback) checkVolumes(ctx context.Context, g engine.Guest, name string) error {
	held, err := r.Client.VolumesInSnapshot(ctx, g, name)
	if err != nil {
		return err
	}
	var standalone []string
	for _, use := range held {
		if driver.StorageOf(use.Volume) == "" {
			continue
		}
		owner, listed, err := r.Client.VolumeOwner(ctx, g.Node, use.Volume)
		if err == nil && !listed && r.wouldBeListed(ctx, g, use) {
			if err := r.noteMissing(use); err != nil {
				return err
			}
		}
		if !isDisk(use) {
			continue
		}
		r.disks = append(r.disks, use.Volume)
		if listed && owner != g.ID || !listed && !r.current.Owns(use.Volume) {
			standalone = append(standalone, use.Volume)
			r.plan.Losses = append(r.plan.Losses, actions.Loss{Argument: actions.RevertStandaloneDisks, Effect: effect.Effect{
				Kind: effect.Overwrite, ID: use.Volume, Name: fmt.Sprintf("the standalone disk %s (%s)", use.Volume, use.Slot),
			}})
		}
	}
	attached, err := r.Client.GuestVolumes(ctx, g)
	for _, use := range attached {
		if isDisk(use) && !slices.Contains(r.disks, use.Volume) {
			r.plan.Notes = append(r.plan.Notes, fmt.Sprintf("%s (%s) came later, so it is detached, and keeps its data.",
				use.Slot, use.Volume))
		}
	}
	return cmp.Or(err, r.CheckNotRunningElsewhere(ctx, standalone))
}

// wouldBeListed reports whether this login would see the volume if it existed.
func (r *rollback) wouldBeListed(ctx context.Context, g engine.Guest, use engine.VolumeUse) bool {
	storage, content, _ := engine.SplitVolume(use.Volume)
	diskContent := map[engine.Kind]string{engine.QEMU: "images", engine.LXC: "rootdir"}[g.Kind]
	if r.Client.CheckListed(ctx, g.Node, storage, cmp.Or(content, diskContent)) != nil {
		return false
	}
	has := func(path, privilege string) bool { return r.Client.Require(ctx, path, privilege) == nil }
	seesOwn := r.current.Owns(use.Volume) && has(fmt.Sprint("/vms/", g.ID), "VM.Config.Disk")
	return has("/storage/"+storage, "Datastore.Allocate") ||
		has("/storage/"+storage, "Datastore.Audit") && (content != "" || seesOwn)
}

// noteMissing fails if the rollback, or the start after it, cannot do without a volume that is gone.
func (r *rollback) noteMissing(use engine.VolumeUse) error {
	_, content, _ := engine.SplitVolume(use.Volume)
	switch {
	case isDisk(use):
		return fmt.Errorf("the snapshot's disk %s (%s) no longer exists. The rollback would fail halfway, and leave a "+
			"lock that only root@pam can remove", use.Slot, use.Volume)
	case content != "iso":
	case r.Status().Power != guest.Stopped:
		return fmt.Errorf("the snapshot has %s in %s, which no longer exists, so the guest could not start again. "+
			"Put that file back, or shut the guest down first", use.Volume, use.Slot)
	default:
		note := fmt.Sprintf("It cannot start while %s has %s, which is gone.", use.Slot, use.Volume)
		r.plan.Notes = append(r.plan.Notes, note)
	}
	return nil
}

// checkLaterSnapshots finds those that share a ZFS volume with the snapshot.
func (r *rollback) checkLaterSnapshots(ctx context.Context, g engine.Guest, later []engine.Snapshot) error {
	storages, err := r.Client.Storages(ctx, g.Node)
	onZFS := slices.DeleteFunc(slices.Clone(r.disks), func(volume string) bool {
		return !slices.ContainsFunc(storages, func(s engine.Storage) bool {
			return s.ID == driver.StorageOf(volume) && strings.HasPrefix(s.Type, "zfs")
		})
	})
	if err != nil || len(onZFS) == 0 {
		return err
	}
	for _, other := range later {
		held, err := r.Client.VolumesInSnapshot(ctx, g, other.Name)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(held, func(use engine.VolumeUse) bool { return slices.Contains(onZFS, use.Volume) }) {
			r.inTheWay = append(r.inTheWay, other.Name)
			loss := actions.Loss{Argument: actions.DeleteLaterSnapshots, Effect: snapshot.Deletion(g.ID, other.Name)}
			r.plan.Losses = append(r.plan.Losses, loss)
		}
	}
	return nil
}

func (r *rollback) run(ctx context.Context, name string) error {
	return r.WhenUnlocked(ctx, func(g engine.Guest) error {
		for _, later := range r.inTheWay {
			if err := r.Client.DeleteSnapshot(ctx, g, later); err != nil {
				return fmt.Errorf("could not delete the later snapshot %q: %w", later, err)
			}
		}
		return r.Client.RollBack(ctx, g, name)
	})
}
