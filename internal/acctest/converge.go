package acctest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
)

// Model is one engine's part of [Converges]. It holds one guest on a fresh simulator, and
// generates the random things that can happen to it.
type Model interface {
	Workspace() *Workspace
	// Configure makes a random, valid edit and returns the whole configuration.
	Configure(*rand.Rand) string
	// ChangeOutside makes a random change on the engine, and returns a description of it.
	ChangeOutside(*rand.Rand) string
	// InjectFault injects a random fault. It returns a description, and a function that removes the fault.
	InjectFault(*rand.Rand) (description string, clearFault func())
	// Restarts returns how often a running guest has been restarted so far.
	Restarts() int
	// Check fails the test unless the engine holds what was last configured, with no
	// duplicate guest and no lost or orphaned disk.
	Check()
}

// Pick returns one of the choices at random.
func Pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// Converges generates random configurations, outside changes and faults. It checks that applying
// again always converges, and that no guest restarts unless the plan announced it. It also compares
// each plan with the framework's own, using [CrossCheck].
//
// The seeds count up from 1. Set $VIRTFORM_SEEDS to try more of them.
func Converges(t *testing.T, seeds, rounds int, newModel func(*testing.T) Model) {
	t.Helper()
	if more, err := strconv.Atoi(os.Getenv("VIRTFORM_SEEDS")); err == nil {
		seeds = more
	}
	for seed := 1; seed <= seeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			model := newModel(t)
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			for round := range rounds {
				convergeOnce(t, model, random, round > 0)
			}
		})
	}
}

func convergeOnce(t *testing.T, model Model, random *rand.Rand, exists bool) {
	t.Helper()
	w := model.Workspace()
	if exists {
		for range random.IntN(3) {
			t.Log("outside:", model.ChangeOutside(random))
		}
	}
	config := model.Configure(random)
	t.Log("configuration:", config)
	w.server.On.Store(true)
	w.Configure(config).Plan()
	w.server.On.Store(false)
	apply := func() *Result {
		before := model.Restarts()
		result := w.TryApply()
		restarts := model.Restarts() - before
		if restarts > 1 || restarts == 1 && !result.Warned("will restart") {
			result.fail("%d restarts, which the plan did not announce", restarts)
		}
		return result
	}
	fault, clearFault := model.InjectFault(random)
	t.Log("fault:", fault)
	result := apply()
	clearFault()
	if result.Err != nil || len(w.Plan().Actions) > 0 {
		t.Log("applying again after:", result.Errors, result.Warnings)
		apply().ExpectSuccess()
		w.Plan().ExpectEmpty()
	}
	model.Check()
}
