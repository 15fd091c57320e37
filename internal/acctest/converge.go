package acctest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
)

// Model is one engine's side of the convergence property: one guest on a fresh
// simulator, and the random things that can happen to it.
type Model interface {
	Workspace() *Workspace
	// Configure draws a valid edit of the configuration and gives the whole of it.
	Configure(*rand.Rand) string
	// ChangeOutside makes a random change on the engine, and describes it.
	ChangeOutside(*rand.Rand) string
	// InjectFault injects a random fault, describes it, and gives the way to lift it.
	InjectFault(*rand.Rand) (description string, clearFault func())
	// Restarts counts the times that a running guest was started again.
	Restarts() int
	// Check fails the test unless the engine holds what was last configured, with no
	// duplicate guest and no lost or orphaned disk.
	Check()
}

// Pick draws one of the choices.
func Pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// Converges draws configurations, outside changes and faults, and asserts that
// applying again always converges, with no restart that a plan did not announce.
// Each plan must also be the one that the framework gives without our direct calls.
// It tries the seeds from 1 up; $VIRTFORM_SEEDS raises their number.
func Converges(t *testing.T, seeds, rounds int, newModel func(*testing.T) Model) {
	t.Helper()
	if more, err := strconv.Atoi(os.Getenv("VIRTFORM_SEEDS")); err == nil {
		seeds = more
	}
	for seed := 1; seed <= seeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			model, random := newModel(t), rand.New(rand.NewPCG(uint64(seed), 0))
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
		if restarts := model.Restarts() - before; restarts > 1 || restarts == 1 && !result.Warned("will restart") {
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
