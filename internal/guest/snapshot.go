package guest

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/effect"
)

// SnapshotsAttribute says how many snapshots from before restarts a guest keeps.
const SnapshotsAttribute = "snapshots_before_restart"

// snapshotMark matches the word in a description by which the runtime knows its own snapshots. It has their
// order, which clocks could not be trusted with, and the suffix of the guest's marks.
var snapshotMark = regexp.MustCompile(`\(virtform-snapshot-([0-9]+)-[a-z0-9]+(-[0-9a-f]{6})\)`)

// snapshotNumber returns the number of a snapshot that the runtime took of this guest, and 0 for any other.
func snapshotNumber(snapshot Snapshot, guestID string) int64 {
	match := snapshotMark.FindStringSubmatch(snapshot.Description)
	if match == nil || match[2] != markSuffix(guestID) {
		return 0
	}
	number, _ := strconv.ParseInt(match[1], 10, 64) // Anything else counts as no mark.
	return number
}

// readSnapshots records the runtime's own snapshots in private state.
func (c *call[S]) readSnapshots(ctx context.Context) error {
	all, err := c.session.Snapshots(ctx)
	if err != nil {
		return fmt.Errorf("could not list its snapshots: %w", err)
	}
	id := c.session.Status().ID
	own := slices.DeleteFunc(all, func(s Snapshot) bool { return snapshotNumber(s, id) == 0 })
	slices.SortFunc(own, func(a, b Snapshot) int { return cmp.Compare(snapshotNumber(a, id), snapshotNumber(b, id)) })
	c.private.Snapshots = own
	return nil
}

// refreshSnapshots costs a request only for a guest that keeps snapshots, or still has some.
func (c *call[S]) refreshSnapshots(ctx context.Context) error {
	if c.Prior.Int(SnapshotsAttribute) == 0 && len(c.private.Snapshots) == 0 {
		return nil
	}
	return c.readSnapshots(ctx)
}

// oldest returns the snapshots that are too many if only the newest few may stay.
func oldest(snapshots []Snapshot, staying int64) []Snapshot {
	return snapshots[:max(int64(len(snapshots))-staying, 0)]
}

// planSnapshots returns the deletions of the snapshots that this apply makes too many. It fails the plan
// if a snapshot that stays, or the new one, forbids a step.
func (c *call[S]) planSnapshots(ctx context.Context, plan *Plan[S], powerEffects effect.List) effect.List {
	keep := plan.Values.Int(SnapshotsAttribute)
	finishesRestart := c.private.Owed == owedStart && len(powerEffects.OfKind(effect.Start)) > 0
	willTake := keep > 0 && (plan.RestartPlanned || finishesRestart && len(plan.Steps.Restarting()) > 0)
	mayTake := willTake || keep > 0 && len(powerEffects.OfKind(effect.Restart)) > 0
	plan.takesSnapshot = willTake

	var effects effect.List
	for i, snapshot := range c.private.Snapshots {
		newer := int64(len(c.private.Snapshots) - 1 - i)
		deletion := effect.Effect{
			Kind: effect.Delete, ID: snapshot.ID, Name: "snapshot " + snapshot.Name, Reason: SnapshotsAttribute,
		}
		switch {
		case plan.Values.Null(SnapshotsAttribute):
		case plan.Values.Unknown(SnapshotsAttribute), newer+1 == keep && mayTake && !willTake:
			deletion.Possible = true
			effects = append(effects, deletion)
		case newer >= keep, newer+1 == keep && willTake:
			effects = append(effects, deletion)
		}
	}
	for _, step := range plan.Steps {
		if len(step.NotInSnapshot) > 0 {
			c.checkNotInSnapshot(ctx, step, mayTake, effects)
		}
	}
	return effects
}

func (c *call[S]) checkNotInSnapshot(ctx context.Context, step Step[S], takesOne bool, pruned effect.List) {
	summary := fmt.Sprintf("A snapshot of %s forbids the change of %s", c.name, list(step.Attributes))
	reason := fmt.Sprintf("The provider cannot %s while a snapshot depends on that disk", step.Name)
	if takesOne {
		c.Diagnostics.AddAttributeError(path.Root(SnapshotsAttribute), summary, reason+", and "+SnapshotsAttribute+
			" takes one first. Set "+SnapshotsAttribute+" = 0 for this apply, which also deletes those that it took "+
			"before. "+rollbackAttribute+" needs no snapshot.")
		return
	}
	if !c.Configured {
		return
	}
	snapshots, _ := c.session.Snapshots(ctx) // If the engine cannot be asked now, apply reports the refusal.
	var inTheWay []string
	for _, snapshot := range snapshots {
		if pruned.Permits(effect.Delete, snapshot.ID) {
			continue
		}
		disks, _ := snapshot.Disks(ctx)
		if slices.ContainsFunc(step.NotInSnapshot, func(id string) bool { return slices.Contains(disks, id) }) {
			inTheWay = append(inTheWay, snapshot.Name)
		}
	}
	if len(inTheWay) > 0 {
		c.Diagnostics.AddError(summary, fmt.Sprintf("%s. Delete these snapshots first: %s. "+
			"Setting %s = 0 deletes those that the provider took.", reason, list(inTheWay), SnapshotsAttribute))
	}
}

// takesSnapshot reports whether the plan announced a restart with a snapshot.
func (u *update[S]) takesSnapshot() bool { return u.plan.TakesSnapshot }

// snapshotAndChange takes the snapshot of the stopped guest, and then makes all changes.
func (u *update[S]) snapshotAndChange(ctx context.Context) error {
	if err := u.readSnapshots(ctx); err != nil {
		return err
	}
	id, number := u.session.Status().ID, int64(1)
	if own := u.private.Snapshots; len(own) > 0 {
		number += snapshotNumber(own[len(own)-1], id)
	}
	// A name is never used twice: a qcow2 file can keep a snapshot that its VM has forgotten, and restore that.
	unique := strings.ToLower(rand.Text()[:8])
	name := fmt.Sprintf("virtform_%d_%s", number, unique)
	description := fmt.Sprintf("Before a restart (virtform-snapshot-%d-%s%s)", number, unique, markSuffix(id))
	if err := u.session.TakeSnapshot(ctx, name, description); err != nil {
		return fmt.Errorf("could not take its snapshot: %w", err)
	}
	steps, err := u.session.Steps(ctx)
	if err != nil {
		return err
	}
	return steps.Without(isLast).Run(ctx, u.session)
}

// pruneSnapshots deletes the runtime's oldest snapshots, as far as the plan named them.
func (u *update[S]) pruneSnapshots(ctx context.Context) error {
	if u.Planned.Null(SnapshotsAttribute) || len(u.private.Snapshots) == 0 && !u.takesSnapshot() {
		return nil
	}
	ctx, cancel := u.withTimeout(ctx, "update")
	defer cancel()
	if err := u.readSnapshots(ctx); err != nil {
		return err
	}
	for _, snapshot := range slices.Clone(oldest(u.private.Snapshots, u.Planned.Int(SnapshotsAttribute))) {
		if !u.effects.Permits(effect.Delete, snapshot.ID) {
			continue
		}
		if err := u.session.DeleteSnapshot(ctx, snapshot.ID); err != nil {
			return fmt.Errorf("could not delete snapshot %s: %w", snapshot.Name, err)
		}
		u.private.Snapshots = slices.DeleteFunc(u.private.Snapshots, func(s Snapshot) bool { return s.ID == snapshot.ID })
	}
	return nil
}
