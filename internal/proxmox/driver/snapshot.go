package driver

import (
	"context"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// Snapshots implements [guest.Snapshotter].
func (m *Machine) Snapshots(ctx context.Context) ([]guest.Snapshot, error) {
	var listed []engine.Snapshot
	err := m.readFollowingMoves(ctx, func() (err error) {
		listed, err = m.Client.Snapshots(ctx, m.engineGuest())
		return err
	})
	snapshots := make([]guest.Snapshot, len(listed))
	for i, snapshot := range listed {
		snapshots[i] = guest.Snapshot{
			ID: engine.SnapshotID(m.ID, snapshot.Name), Name: snapshot.Name, Description: snapshot.Description,
			Disks: func(ctx context.Context) (volumes []string, err error) {
				uses, err := m.Client.VolumesInSnapshot(ctx, m.engineGuest(), snapshot.Name)
				for _, use := range uses {
					volumes = append(volumes, use.Volume)
				}
				return volumes, err
			},
		}
	}
	return snapshots, err
}

// TakeSnapshot implements [guest.Snapshotter].
func (m *Machine) TakeSnapshot(ctx context.Context, name, description string) error {
	defer m.Invalidate()
	return m.Timeouts.Write.Run(ctx, func(ctx context.Context) error {
		return m.Client.CreateSnapshot(ctx, m.engineGuest(), engine.Snapshot{Name: name, Description: description})
	})
}

// DeleteSnapshot implements [guest.Snapshotter].
func (m *Machine) DeleteSnapshot(ctx context.Context, id string) error {
	defer m.Invalidate()
	_, name, _ := strings.Cut(id, "/")
	err := m.Timeouts.Write.Run(ctx, func(ctx context.Context) error {
		return m.Client.DeleteSnapshot(ctx, m.engineGuest(), name)
	})
	if err != nil || m.changes == nil {
		return err
	}
	if err := (guest.Steps[*Machine]{m.changes.AfterPruning}).Run(ctx, m); err != nil {
		generic.Warn(ctx, m.Name+" keeps a file that only its snapshot "+name+" needed", "It "+err.Error())
	}
	return nil
}

// announcePruning adds the effects of [ChangeSet.AfterPruning] to a plan that may delete a snapshot.
func announcePruning(plan *guest.Plan[*Machine], cs *ChangeSet) {
	const keep = guest.SnapshotsAttribute
	mayRestart := plan.RestartPlanned || plan.Values.Unknown("restart_count") || cs.Current.Interrupted
	if cs.Values.Null(keep) || !mayRestart && tfvalue.Equal(cs.Values[keep], cs.Prior[keep]) {
		return
	}
	for _, e := range cs.AfterPruning.Effects {
		if !plan.Steps.Effects().Permits(e.Kind, e.ID) {
			e.Reason = keep
			e.Possible = true
			plan.Effects = append(plan.Effects, e)
			plan.DisksChange = true
		}
	}
}

// checkSnapshots refuses a restart whose snapshot cannot be taken. Where the checks are skipped, it also keeps
// the runtime from looking for snapshots that are in the way.
func (m *Machine) checkSnapshots(ctx context.Context, plan *guest.Plan[*Machine], cs *ChangeSet) {
	skipped := m.Client.Getenv(engine.SkipPlanChecksVariable) != ""
	for i := range plan.Steps {
		if skipped || cs.Prior == nil {
			plan.Steps[i].NotInSnapshot = nil
		}
	}
	if skipped || !plan.RestartPlanned || cs.Values.Int(guest.SnapshotsAttribute) == 0 {
		return
	}
	if possible, err := m.Client.CanSnapshot(ctx, m.engineGuest()); possible || err != nil {
		return
	}
	cs.RefuseEdit(!cs.onlyRepairs(), cs.Name+" cannot have a snapshot taken before its restart",
		engine.NoSnapshotsAdvice+". Move its disks first, or set "+guest.SnapshotsAttribute+" = 0.")
}

// onlyRepairs reports whether the edits just bring back what the last apply left.
func (cs *ChangeSet) onlyRepairs() bool {
	after, applied := cs.After(), cs.Applied()
	isNew := func(edit *Edit) bool {
		return edit.Exists == nil && !after.layout.equal(edit.Key, after.Settings[edit.Key], applied.Settings[edit.Key]) ||
			after.Has(edit.Key) != applied.Has(edit.Key)
	}
	return len(cs.Edits()) > 0 && !slices.ContainsFunc(cs.Edits(), isNew) &&
		tfvalue.Equal(cs.Values["restart_triggers"], cs.Prior["restart_triggers"])
}

// attachedVolumes lists the volumes in the guest's slots.
func (g *Guest) attachedVolumes() []string {
	var volumes []string
	for _, slot := range slices.DeleteFunc(g.Keys(g.layout.Volumes.Holds), isUnused) {
		volumes = append(volumes, g.volumeIn(slot))
	}
	return volumes
}
