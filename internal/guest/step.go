// Package guest is what every guest has in common: the steps that lead from
// what an engine has to what a configuration wants, what each costs, what the
// plan says about them, and how apply runs them around one restart.
package guest

import (
	"context"
	"slices"
)

// Cost is what a change takes of a running guest.
type Cost int

const (
	// Live changes need no restart.
	Live Cost = iota
	// NextBoot changes are queued by the engine until the guest starts again.
	NextBoot
	// Offline changes are refused by the engine while the guest runs.
	Offline
	// Replace changes need another guest.
	Replace
)

// NeedsRestart reports whether a running guest must stop for the change.
func (c Cost) NeedsRestart() bool { return c == NextBoot || c == Offline }

// String gives the word that the manual uses.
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

// Step is one change. Making it does no I/O, so that the plan can announce
// exactly what apply will do; T is what apply gives it to act on.
type Step[T any] struct {
	// Name completes "could not ...", as in `grow disk "data"`.
	Name string
	// Attributes are those that the step serves, as the user writes them.
	Attributes []string
	// Cost is the cost to a running guest.
	Cost Cost
	// Notices are shown in the plan.
	Notices []Notice
	// Run makes the change. It is nil for a step that only announces.
	Run func(context.Context, T) error
}

// Steps are run in order.
type Steps[T any] []Step[T]

// Restarting lists the attributes whose change needs a restart.
func (steps Steps[T]) Restarting() []string {
	var attributes []string
	for _, step := range steps {
		if step.Cost.NeedsRestart() {
			attributes = append(attributes, step.Attributes...)
		}
	}
	slices.Sort(attributes)
	return slices.Compact(attributes)
}

// Notices gathers the steps' warnings.
func (steps Steps[T]) Notices() []Notice {
	var notices []Notice
	for _, step := range steps {
		notices = append(notices, step.Notices...)
	}
	return notices
}
