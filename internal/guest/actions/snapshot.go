package actions

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
)

// These arguments let a rollback cause a [Loss].
const (
	DeleteLaterSnapshots  = "delete_later_snapshots"
	DeleteLaterDisks      = "delete_later_disks"
	RevertStandaloneDisks = "revert_standalone_disks"
)

// Snapshot returns the action that takes a snapshot. The engine's own arguments name and describe it.
func Snapshot[G Guest](own Arguments) Definition[G] {
	memory := Flag("Also saves the memory of a running VM, which pauses it meanwhile.")
	return Definition[G]{
		Name: "snapshot",
		Description: "Takes a snapshot of a guest, and waits until it is complete. The guest keeps running. " +
			"Nothing manages the snapshot afterwards, so it stays until someone deletes it.",
		Arguments: Join(own, Arguments{"include_memory": memory}),
		Timeout:   "60m",
		Run: func(ctx context.Context, c *Call[G]) error {
			return c.Alone(ctx, func() error { return c.Step(ctx, c.takeSnapshot) })
		},
	}
}

func (c *Call[G]) takeSnapshot(ctx context.Context) error {
	c.Report("is having a snapshot taken")
	name, err := c.Guest.Snapshot(ctx, c.Arguments)
	if err == nil {
		c.Report("has the new snapshot %s", name)
	}
	return err
}

// RollbackPlan is what going back to one snapshot involves.
type RollbackPlan struct {
	// Snapshot names the snapshot in messages.
	Snapshot string
	Losses   []Loss
	// Notes are sentences about what else changes.
	Notes []string
	// Run rolls the stopped guest back.
	Run func(context.Context) error
}

// Loss is a part of a rollback that needs the user's consent.
type Loss struct {
	// Effect has the kind [effect.DeleteData] or [effect.Overwrite].
	effect.Effect
	// Argument is the one that gives the consent.
	Argument string
}

func (l Loss) String() string {
	if l.Kind == effect.Overwrite {
		return "revert " + l.Name
	}
	return "delete " + l.Name
}

// Rollback returns the action that takes a guest back to a snapshot. The engine's own arguments name the
// snapshot and allow each kind of [Loss].
func Rollback[G Guest](own Arguments) Definition[G] {
	return Definition[G]{
		Name: "rollback",
		Description: "Takes a guest's disks and settings back to a snapshot. **Whatever was written since is lost.** " +
			"A running guest is shut down first, and started again afterwards. If the rollback would also delete " +
			"later snapshots or disks, or revert a standalone disk, the action names them and does nothing, " +
			"unless an argument allows that.",
		Arguments: Join(own, shutdownArguments()),
		Timeout:   "60m",
		Plan:      announceRollback[G],
		Risk:      func(tfvalue.Object) string { return "restart a guest, and revert its disks" },
		Run:       rollBack[G],
	}
}

func announceRollback[G Guest](ctx context.Context, c *Call[G]) error {
	plan, err := c.Guest.PlanRollback(ctx, c.Arguments)
	if err != nil {
		// The same apply may take the snapshot first.
		c.Warn(ctx, "may not be able to roll back", "As things stand, the action would fail: "+err.Error())
		return nil
	}
	if err := c.checkConsent(plan); err != nil {
		return err
	}
	summary := "will be rolled back to snapshot " + plan.Snapshot
	if c.IsUp() {
		summary = "will restart, and be rolled back to snapshot " + plan.Snapshot
	}
	sentences := []string{"Whatever was written to its disks since then is lost."}
	for _, loss := range plan.Losses {
		sentences = append(sentences, fmt.Sprintf("The rollback will %s.", loss))
	}
	c.Warn(ctx, summary, strings.Join(append(sentences, plan.Notes...), " "))
	return nil
}

func (c *Call[G]) checkConsent(plan *RollbackPlan) error {
	var refused []string
	for _, loss := range plan.Losses {
		if !c.Arguments.Bool(loss.Argument) {
			refused = append(refused, fmt.Sprintf("\n  - %s; %s = true allows that", loss, loss.Argument))
		}
	}
	if len(refused) > 0 {
		return fmt.Errorf("it was not rolled back, because going back to snapshot %s would also:%s",
			plan.Snapshot, strings.Join(refused, ""))
	}
	return nil
}

func (c *Call[G]) planAllowedRollback(ctx context.Context) (plan *RollbackPlan, err error) {
	err = c.Step(ctx, func(ctx context.Context) error {
		if plan, err = c.Guest.PlanRollback(ctx, c.Arguments); err != nil {
			return err
		}
		return c.checkConsent(plan)
	})
	return plan, err
}

func rollBack[G Guest](ctx context.Context, c *Call[G]) error {
	// A refusal must come before the shutdown.
	if _, err := c.planAllowedRollback(ctx); err != nil {
		return err
	}
	return c.InTurn(ctx, func() error {
		return c.whileDown(ctx, func() error { return c.rollBackStopped(ctx) })
	})
}

func (c *Call[G]) rollBackStopped(ctx context.Context) error {
	// The turn and the shutdown took time, in which someone may have added a snapshot or a disk.
	plan, err := c.planAllowedRollback(ctx)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	// Ctrl-C must not leave the rollback half done.
	ctx = c.Allow(context.WithoutCancel(ctx), effect.Overwrite)
	for _, loss := range plan.Losses {
		ctx = effect.Allow(ctx, loss.Effect)
	}
	marks := c.Guest.Status().Marks
	c.Report("is being rolled back to snapshot %s", plan.Snapshot)
	if err := c.Step(ctx, plan.Run); err != nil {
		return fmt.Errorf("could not roll it back to snapshot %s: %w", plan.Snapshot, err)
	}
	c.Report("was rolled back. %s", strings.Join(plan.Notes, " "))
	// The snapshot has the marks of its own time, such as that of a restart which has long ended.
	if err := c.Step(ctx, func(ctx context.Context) error { return c.Guest.SetMarks(ctx, marks) }); err != nil {
		c.Warn(ctx, "may be missing from its restart_group until the next apply", err.Error())
	}
	return nil
}
