package contract

import (
	"regexp"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
)

var groupKeepsItsQuorum = rows{
	"retries of a failed restart take no second member down": func(r *rig) {
		createGroup(r, 3)
		start := len(r.engine.Events.All())
		r.spec.Setting = 2
		refusal := r.refuse(startRequest)
		for range 2 {
			r.configure().TryApply().ExpectError()
		}
		refusal.Remove()
		r.Apply()
		r.expectConverged()
		expectOneDownAtATime(r, start)
	},

	"no member restarts while another is down by itself": func(r *rig) {
		members := createGroup(r, 3)
		start := len(r.engine.Events.All())
		r.setPower(members[0].ID, false)
		r.refuse(startRequest)
		r.spec.Setting = 2
		r.configure().TryApply().ExpectError("restart_group")
		expectOneDownAtATime(r, start)
	},

	"no member restarts while another is down and left out of the apply": func(r *rig) {
		members := createGroup(r, 3)
		start := len(r.engine.Events.All())
		first := slices.IndexFunc(members, func(g guest) bool { return g.Name == "db-0" })
		r.setPower(members[first].ID, false)
		r.spec.Setting = 2
		r.configure().TryApply("-target="+r.address()+"[1]", "-target="+r.address()+"[2]").ExpectError("restart_group")
		expectOneDownAtATime(r, start)
	},

	"no member is shut down if another goes down while it takes its changes": func(r *rig) {
		members := createGroup(r, 2)
		start := len(r.engine.Events.All())
		other := slices.IndexFunc(members, func(g guest) bool { return g.Name == "db-1" })
		r.injectOnce(settingRequest, server.After(func() { r.setPower(members[other].ID, false) }))
		r.spec.Setting = 2
		r.configure().TryApply("-target="+r.address()+"[0]").ExpectError("restart_group", "db-1")
		r.Apply()
		r.expectConverged()
		expectOneDownAtATime(r, start)
	},

	"waiting for a turn does not use up a member's timeout": func(r *rig) {
		const limit = 4 * time.Second
		createGroup(r, 6)
		start := len(r.engine.Events.All())
		slowStarts := r.rule(startRequest)
		slowStarts.Times = server.Always
		slowStarts.Fault = server.Stall(limit / 4)
		r.engine.Inject(slowStarts)
		r.spec.Setting = 2
		r.spec.TimeLimit = limit
		r.configure().Apply()
		r.expectConverged()
		expectOneDownAtATime(r, start)
	},

	"a plan that replaces several members warns": func(r *rig) {
		createGroup(r, 2)
		r.spec.OtherOrigin = true
		plan := r.configure().Plan()
		plan.ExpectActions(map[string]string{r.address() + "[0]": "replace", r.address() + "[1]": "replace"})
		if !regexp.MustCompile(`restart_group|together`).MatchString(diagnosticsOf(plan)) {
			r.t.Errorf("no warning speaks of the group: %s", diagnosticsOf(plan))
		}
	},
}

func createGroup(r *rig, count int) []guest {
	r.t.Helper()
	r.spec.Name = "db-${count.index}"
	r.spec.Count = count
	r.spec.Group = "quorum"
	r.spec.Disks = nil
	r.configure().Apply()
	r.engine.Jobs.Wait()
	return r.guests()
}

// expectOneDownAtATime checks that no two guests were down together, from the event at start onwards.
func expectOneDownAtATime(r *rig, start int) {
	r.t.Helper()
	var down []string
	for _, event := range r.engine.Events.All()[start:] {
		switch event.Kind {
		case server.Stopped, server.PoweredOff:
			down = append(down, event.ID)
			if len(down) > 1 {
				r.t.Fatalf("%q were down together", down)
			}
		case server.Started:
			down = slices.DeleteFunc(down, func(id string) bool { return id == event.ID })
		}
	}
}
