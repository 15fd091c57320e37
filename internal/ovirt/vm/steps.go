package vm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/virtform/virtform/internal/guest"
)

type (
	step    = guest.Step[*Machine]
	steps   = guest.Steps[*Machine]
	notices = []guest.Notice
)

// Steps returns the ordered steps that lead from have to want, except for changes of power. It does no I/O, so
// the plan can announce exactly what the apply will do. It fails only if a key matches several disks, or a
// disk several keys.
func Steps(have VM, want Desired) (guest.Steps[*Machine], error) {
	bound, err := bindDisks(have, want)
	if err != nil {
		return nil, err
	}
	rebuild := bound.rebuild(have, want)
	if rebuild.swaps {
		bound.rebuilt = rebuild.boot.ID
	}
	configuring := settingSteps(have, want)
	first, then := configuring, bound.diskSteps(have, want)
	if dropsController(have, want) {
		first, then = then, first
	}
	return slices.Concat(
		rebuild.preparationSteps(have, want),
		bound.removalSteps(have, want),
		first,
		then,
		bound.overrideSteps(have, want),
		bindNICs(have, want).steps(want),
		migrationSteps(have, want),
		catchUpSteps(have, want, configuring),
		rebuild.swapSteps(have, want),
	), nil
}

// withCost returns the steps that have the given cost.
func withCost(cost guest.Cost, all steps) steps {
	return all.Where(func(s step) bool { return s.Cost == cost })
}

// combineConcurrent combines the steps that have the given cost into one step that runs them concurrently.
func combineConcurrent(name string, cost guest.Cost, all steps) steps {
	parts := withCost(cost, all)
	if len(parts) < 2 {
		return parts
	}
	return steps{{
		Name: name, Cost: cost, Attributes: parts.Attributes(), Notices: parts.Notices(), Effects: parts.Effects(),
		Run: func(ctx context.Context, m *Machine) error { return runConcurrently(ctx, m, parts) },
	}}
}

// runConcurrently runs steps concurrently. A failure does not cancel the others, so that none is cut off halfway.
func runConcurrently(ctx context.Context, m *Machine, all steps) error {
	var running sync.WaitGroup
	errs := make([]error, len(all))
	for i, s := range all {
		running.Go(func() { errs[i] = runEach(ctx, m, steps{s}) })
	}
	running.Wait()
	return errors.Join(errs...)
}

// combineSequential combines two steps of the same cost into one, so that they never run concurrently.
func combineSequential(pair steps) steps {
	if len(pair) < 2 || pair[0].Cost != pair[1].Cost {
		return pair
	}
	return steps{{
		Name: pair[0].Name, Cost: pair[0].Cost, Attributes: pair.Attributes(),
		Notices: pair.Notices(), Effects: pair.Effects(),
		Run: func(ctx context.Context, m *Machine) error {
			if err := pair[0].Run(ctx, m); err != nil {
				return err
			}
			return runEach(ctx, m, pair[1:])
		},
	}}
}

func runEach(ctx context.Context, m *Machine, all steps) error {
	for _, s := range all {
		if s.Run == nil {
			continue
		}
		if err := s.Run(ctx, m); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	return nil
}

// notice builds a warning whose summary starts with the VM's name.
func (w Desired) notice(summary, detail string, args ...any) []guest.Notice {
	return []guest.Notice{{Summary: w.label() + " " + summary, Detail: fmt.Sprintf(detail, args...)}}
}
