package vm_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/acctest"
)

// scenario is a test case for one VM. The VM is created, and then someone may change it outside of
// tofu, and its configuration may be edited. One apply must then bring it up to date in place.
type scenario struct {
	// before is the body of the VM's first configuration.
	before string
	// outside changes the VM on the engine after it has been created.
	outside func(guest)
	// edit holds pairs of old and new text for the body, and add is appended to it.
	edit []string
	add  string

	// emptyPlan is true if the plan must not change the VM.
	emptyPlan bool
	// restart is true if the plan must announce a restart.
	restart bool
	// boots is the number of other starts that are expected after the first.
	boots int
	// warns holds the words of an expected warning about this VM.
	warns []string
	// newDisks lists the keys of disks that must have another ID afterwards.
	newDisks []string

	// engine and state are what each of them must hold afterwards.
	engine, state fields
	// check makes further checks.
	check func(guest)
}

// runScenarios runs scenarios side by side in one workspace. Each gets a VM with its name.
func (r *rig) runScenarios(scenarios map[string]scenario) {
	r.T.Helper()
	var before, after string
	names := slices.Sorted(maps.Keys(scenarios))
	for _, name := range names {
		s := scenarios[name]
		before += r.resource(name, s.before)
		after += r.resource(name, acctest.Edit(r.T, s.before, s.edit...)+"\n"+s.add)
	}
	r.Converge(before).ExpectNoWarning()
	guests := map[string]guest{}
	for _, name := range names {
		guests[name] = r.guest(name)
		if outside := scenarios[name].outside; outside != nil {
			outside(guests[name])
		}
	}
	plan := r.Use(after).Plan()
	applied := r.ApplyPlan().ExpectNoWarning("engine holds another")
	r.engine.WaitIdle()
	for _, name := range names {
		scenarios[name].verifyOutput(guests[name], plan, applied)
		scenarios[name].verifyVM(guests[name])
	}
	r.Plan().ExpectEmpty()
}

// verifyOutput checks what the plan and the apply said about a VM.
func (s scenario) verifyOutput(g guest, plan, applied *acctest.Result) {
	g.T.Helper()
	wantAction := "update"
	if s.emptyPlan {
		wantAction = ""
	}
	if action := plan.Actions[g.address()]; action != wantAction {
		g.T.Errorf("%s: planned %q, want %q", g.name, action, wantAction)
	}
	title := fmt.Sprintf("VM %q", g.name)
	if announced := plan.Warned(title, "will restart"); announced != s.restart {
		g.T.Errorf("%s: a restart was announced: %t, want %t", g.name, announced, s.restart)
	}
	words := append([]string{title}, s.warns...)
	if s.warns != nil && !plan.Warned(words...) && !applied.Warned(words...) {
		g.T.Errorf("%s: no warning with %q among %q", g.name, s.warns, slices.Concat(plan.Warnings, applied.Warnings))
	}
}

// verifyVM checks a VM after the apply. The guest must have been looked up before the apply.
func (s scenario) verifyVM(g guest) {
	g.T.Helper()
	restarts := 0
	if s.restart {
		restarts = 1
	}
	g.expectRestarts(restarts + s.boots)
	now := g.guest(g.name)
	now.expectState(fields{"id": g.id, "restart_count": restarts})
	for key := range now.attributes.Object("disks") {
		isNew := now.disk(key) != g.disk(key)
		if isNew != slices.Contains(s.newDisks, key) && !strings.HasPrefix(key, "unmanaged:") {
			g.T.Errorf("%s: disk %s has a new ID: %t, want %t", g.name, key, isNew, !isNew)
		}
	}
	g.expectEngine(s.engine)
	g.expectState(s.state)
	if s.check != nil {
		s.check(g)
	}
}
