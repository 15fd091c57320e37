package acctest

import (
	"encoding/json"
	"os"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/effect/change"
	"github.com/virtform/virtform/internal/sim/server"
)

var auditOn = os.Getenv("VIRTFORM_AUDIT") != ""

// Bystanders are someone else's objects on a simulator, with ids and names close to the tests' own.
type Bystanders interface {
	// Check returns an error if any of them has been changed, stopped or deleted.
	Check() error
	// Dismiss deletes them, for a test that takes over everything that the engine has.
	Dismiss()
}

// audited runs an apply, and then checks that the engine did only what the plan announced.
func (w *Workspace) audited(r *run, args []string) (string, error) {
	w.T.Helper()
	journal := &w.Provider.Simulator.Events
	// The observer collects the effects of a provider in this process, at no cost.
	effectsKnown := w.Provider.inProcess()
	if !effectsKnown && slices.Contains(args, PlanFile) {
		r.addEffects(w.PlannedEffects())
		effectsKnown = true
	}
	start := len(journal.All())
	output, err := w.execute(r)

	effects := r.plannedEffects()
	if effectsKnown && auditOn {
		// What a failed apply set going may end during the next one.
		for _, event := range unannounced(journal.ByClientsSince(start), slices.Concat(effects, w.unfinished)) {
			w.T.Errorf("audit: %s %s was %s, which the plan did not announce; its effects are %+v",
				event.Object, event.ID, event.Kind, effects)
		}
	}
	w.unfinished = nil
	if err != nil && !r.wasDisrupted() {
		w.unfinished = effects
	}
	if bystanders := w.Provider.Bystanders; bystanders != nil {
		if err := bystanders.Check(); err != nil {
			w.T.Errorf("audit: %v", err)
		}
	}
	return output, err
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

// unannounced returns the events of one apply that none of its effects covers. An apply may do
// anything to an object that it has made itself.
func unannounced(events []server.Event, effects effect.List) []server.Event {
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
	// A disk must be named by itself. A guest's other parts go with it.
	if event.Object != "disk" && event.Object != "guest" && effects.Permits(effect.Delete, event.Guest) {
		return true
	}
	switch event.Kind {
	case server.Deleted:
		// A volume moves by a copy, and the deletion of the original.
		return effects.Permits(effect.Delete, event.ID) ||
			event.Object == "disk" && effects.Permits(effect.Migrate, event.ID) ||
			event.Object == "disk" && effects.Permits(effect.Overwrite, event.ID)
	case server.Detached:
		return effects.Permits(effect.Detach, event.ID)
	case server.Moved:
		// A guest's volumes move with it, and get new names when it becomes a template.
		return effects.Permits(effect.Migrate, event.ID) ||
			effects.Permits(effect.Migrate, event.Guest) ||
			event.Object == "disk" && effects.Permits(effect.Overwrite, event.Guest)
	case server.Stopped:
		return effects.Permits(effect.Stop, event.ID)
	case server.PoweredOff:
		return effects.Permits(effect.PowerOff, event.ID)
	case server.Started:
		return effects.Permits(effect.Start, event.ID)
	}
	return false
}
