package guest

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/effect"
)

// Cost says how much a change disturbs a running guest.
type Cost int

const (
	// Live changes need no restart.
	Live Cost = iota
	// NextBoot changes are queued by the engine until the guest starts again.
	NextBoot
	// Offline changes are refused by the engine while the guest runs.
	Offline
	// Replace changes replace the guest.
	Replace
)

// NeedsRestart reports whether a running guest must stop for the change.
func (c Cost) NeedsRestart() bool { return c == NextBoot || c == Offline }

// String returns the word that the manual uses for the cost.
func (c Cost) String() string {
	switch {
	case c.NeedsRestart():
		return "restart"
	case c == Replace:
		return "replace"
	}
	return "live"
}

// CostRow is one row of the manual's table of what each change costs.
type CostRow struct {
	Attribute string
	Cost      Cost
	Note      string
}

// Notice is a warning. OpenTofu folds warnings of equal summary into one, so
// the summary names the guest.
type Notice struct{ Summary, Detail string }

// Warn adds notices to a plan's or an apply's diagnostics.
func Warn(diags *diag.Diagnostics, notices ...Notice) {
	for _, notice := range notices {
		diags.AddWarning(notice.Summary, notice.Detail)
	}
}

// Step is one change to a guest. Building a step does no I/O, so the plan can announce exactly what
// apply will do. T is the driver's session, on which the step runs.
type Step[T any] struct {
	// Name completes "could not ...", as in `grow disk "data"`.
	Name string
	// Attributes are the attributes that the step changes, as the user writes them.
	Attributes []string
	// Cost is the cost to a running guest.
	Cost Cost
	// Notices are shown in the plan.
	Notices []Notice
	// Effects are what the step deletes, detaches, overwrites or moves. The runtime adds those on power.
	Effects effect.List
	// Last is true for a step that must not run before all else has succeeded, the start included.
	// Switching protection on is one, since it would keep a failed create from being destroyed.
	Last bool
	// Prepares is true for a step that leaves the guest as it is, such as copying its next boot disk.
	// It runs before all others, and before the guest is shut down.
	Prepares bool
	// AfterReady is true for a step that destroys what a rollback would need, such as the former boot disk.
	// It runs last, and not while the guest has yet to come back from a restart. An apply may end before
	// it, so a later plan must find it again from what the engine holds.
	AfterReady bool
	// NotInSnapshot lists the disks that no snapshot may hold, or the engine would refuse the step or damage the
	// snapshot. The plan fails in that case, so leave it out of a step that only repairs an outside change.
	NotInSnapshot []string
	// Run makes the change. It is nil for a step that only announces.
	Run func(context.Context, T) error
}

// Steps are run in order.
type Steps[T any] []Step[T]

// Where returns the steps that pass a test.
func (steps Steps[T]) Where(keep func(Step[T]) bool) Steps[T] {
	return slices.DeleteFunc(slices.Clone(steps), func(step Step[T]) bool { return !keep(step) })
}

func isLast[S any](step Step[S]) bool { return step.Last || step.AfterReady }

func isOffline[S any](step Step[S]) bool { return step.Cost == Offline }

func isPreparation[S any](step Step[S]) bool { return step.Prepares }

func isAfterReady[S any](step Step[S]) bool { return step.AfterReady }

// Without returns the steps that fail a test.
func (steps Steps[T]) Without(drop func(Step[T]) bool) Steps[T] {
	return slices.DeleteFunc(slices.Clone(steps), drop)
}

// Attributes lists the attributes that the steps serve, sorted and without repeats.
func (steps Steps[T]) Attributes() []string {
	var attributes []string
	for _, step := range steps {
		attributes = append(attributes, step.Attributes...)
	}
	return sortedSet(attributes)
}

// Restarting lists the attributes whose change needs a restart.
func (steps Steps[T]) Restarting() []string {
	return steps.Where(func(step Step[T]) bool { return step.Cost.NeedsRestart() }).Attributes()
}

// Effects gathers the steps' effects.
func (steps Steps[T]) Effects() effect.List {
	var effects effect.List
	for _, step := range steps {
		effects = append(effects, step.Effects...)
	}
	return effects
}

// Notices gathers the steps' warnings.
func (steps Steps[T]) Notices() []Notice {
	var notices []Notice
	for _, step := range steps {
		notices = append(notices, step.Notices...)
	}
	return notices
}

// Run runs the steps in order, and stops at the first that fails.
func (steps Steps[T]) Run(ctx context.Context, target T) error {
	for _, step := range steps {
		if step.Run == nil {
			continue
		}
		if err := step.Run(ctx, target); err != nil {
			return fmt.Errorf("could not %s: %w", step.Name, err)
		}
	}
	return nil
}

func sortedSet(items []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}
