package acctest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/effect/change"
	"github.com/virtform/virtform/internal/sim/server"
)

// Bystanders are objects on a simulator that belong to someone else, so the provider must never touch
// them. Their IDs and names are close to those of the tests' own objects.
type Bystanders interface {
	// Check returns an error if any of them has been changed, stopped or deleted.
	Check() error
	// Dismiss deletes their guests, for a test that adopts every guest that the engine has.
	Dismiss()
}

// audited runs an apply, and then checks that the engine did only what the plan announced.
func (w *Workspace) audited(r *run, args []string) (string, error) {
	w.T.Helper()
	// The observer collects the effects of a provider in this process. An executable's are read from its plan.
	if !w.Provider.inProcess() {
		if !slices.Contains(args, PlanFile) {
			w.T.Fatal("the audit of an executable needs a saved plan; use Apply or TryApply")
		}
		r.addEffects(w.PlannedEffects())
	}
	start := len(w.Provider.Simulator.Events.All())
	output, err := w.execute(r)
	// Work that a failed apply started may finish during the next apply.
	effects := slices.Concat(r.plannedEffects(), w.unfinished)
	w.Provider.audit(w.T, start, slices.Concat(effects, w.leftoversOfRebuild(effects)))
	w.noteLeftovers(start, effects, err)
	w.unfinished = nil
	if err != nil && !r.wasDisrupted() {
		w.unfinished = r.plannedEffects()
	}
	return output, err
}

// Announce lets the next apply have effects that no resource plans, such as those of an action.
func (w *Workspace) Announce(effects ...effect.Effect) {
	w.unfinished = append(w.unfinished, effects...)
}

// noteLeftovers remembers what a failed rebuild has created, until an apply succeeds.
func (w *Workspace) noteLeftovers(start int, effects effect.List, err error) {
	switch {
	case err == nil:
		w.leftovers = nil
	case len(effects.OfKind(effect.Rebuild)) > 0:
		for _, event := range w.Provider.Simulator.Events.ByClientsSince(start) {
			if event.Kind == server.Created {
				w.leftovers = append(w.leftovers, effect.Effect{Kind: effect.Delete, ID: event.ID})
			}
		}
	}
}

// leftoversOfRebuild lets a rebuild or a rollback discard what an unfinished rebuild has prepared.
func (w *Workspace) leftoversOfRebuild(effects effect.List) effect.List {
	if len(effects.OfKind(effect.Rebuild)) == 0 && len(effects.OfKind(effect.Rollback)) == 0 {
		return nil
	}
	return w.leftovers
}

// auditedServers returns a factory for terraform-plugin-testing, which calls it once for each
// command. So each call ends the audit of the command before.
func (p Provider) auditedServers(t testing.TB) func() tfprotov6.ProviderServer {
	var running atomic.Pointer[run]
	start := 0
	finish := func() {
		if last := running.Swap(newRun(nil)); last != nil {
			p.audit(t, start, last.plannedEffects())
		}
		start = len(p.Simulator.Events.All())
	}
	t.Cleanup(finish)
	return func() tfprotov6.ProviderServer {
		finish()
		return newObserver(NewCrossCheck(p.Server()), &running)
	}
}

// audit checks that the bystanders are untouched, and that the effects cover each of the simulator's
// events from the index start onwards.
func (p Provider) audit(t testing.TB, start int, effects effect.List) {
	t.Helper()
	for _, event := range Unannounced(p.Simulator.Events.ByClientsSince(start), effects) {
		t.Errorf("audit: %s %s was %s, which the plan did not announce; it has %s",
			event.Object, event.ID, event.Kind, describeEffects(effects))
	}
	if err := p.Bystanders.Check(); err != nil {
		t.Errorf("audit: %v", err)
	}
}

func describeEffects(effects effect.List) string {
	var texts []string
	for _, e := range effects {
		texts = append(texts, string(e.Kind)+" "+cmp.Or(e.ID, "(unknown)"))
	}
	return cmp.Or(strings.Join(texts, ", "), "no effects")
}

// PlannedEffects returns the effects of the last saved plan, as a pipeline would read them.
func (w *Workspace) PlannedEffects() effect.List {
	w.T.Helper()
	var all effect.List
	for _, resource := range w.savedPlan().ResourceChanges {
		if resource.ProviderName == w.Provider.Address() {
			effects, err := change.FromJSON(resource.Change)
			check(w.T, err)
			all = append(all, effects...)
		}
	}
	return all
}

func (w *Workspace) savedPlan() *tfjson.Plan {
	w.T.Helper()
	output, err := w.Command("show", "-json", PlanFile).Output()
	check(w.T, err)
	var plan tfjson.Plan
	check(w.T, json.Unmarshal(output, &plan))
	return &plan
}

// Unannounced returns the events of one apply that none of its effects covers. An apply may do
// anything to an object that it has created itself.
func Unannounced(events []server.Event, effects effect.List) []server.Event {
	var found []server.Event
	made := map[string]bool{}
	for _, event := range events {
		switch {
		case event.Kind == server.Created:
			made[event.ID] = true
		case made[event.ID]:
		case event.Kind == server.Detached && made[event.Guest]:
		case !announced(event, effects):
			found = append(found, event)
		}
	}
	return found
}

func announced(event server.Event, effects effect.List) bool {
	isDisk := event.Object == "disk"
	// A disk needs an effect of its own. The deletion of a guest covers its other parts.
	if !isDisk && event.Object != "guest" && effects.Permits(effect.Delete, event.Guest) {
		return true
	}
	// A rebuild swaps the guest's boot disk, and a rollback swaps it back. Neither may delete a disk unannounced.
	swapsDisks := effects.Permits(effect.Rebuild, event.Guest) || effects.Permits(effect.Rollback, event.Guest)
	if isDisk && swapsDisks && (event.Kind == server.Detached || event.Kind == server.Moved) {
		return true
	}
	switch event.Kind {
	case server.Deleted:
		// To move a volume, the engine copies it and deletes the original.
		return effects.Permits(effect.Delete, event.ID) ||
			isDisk && effects.Permits(effect.Migrate, event.ID) ||
			isDisk && effects.Permits(effect.Overwrite, event.ID)
	case server.Detached:
		return effects.Permits(effect.Detach, event.ID)
	case server.Moved:
		// A guest's volumes move with it, and get new names when it becomes a template.
		return effects.Permits(effect.Migrate, event.ID) ||
			effects.Permits(effect.Migrate, event.Guest) ||
			isDisk && effects.Permits(effect.Overwrite, event.Guest)
	case server.Overwritten:
		return effects.Permits(effect.Overwrite, event.ID) || effects.Permits(effect.Overwrite, event.Guest)
	case server.Stopped:
		return effects.Permits(effect.Stop, event.ID)
	case server.PoweredOff:
		return effects.Permits(effect.PowerOff, event.ID)
	case server.Started:
		return effects.Permits(effect.Start, event.ID)
	}
	return false
}
