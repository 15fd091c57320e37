package contract

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/google/go-cmp/cmp"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/effect"
)

var applyDoesThePlan = rows{
	"the JSON plan names each effect": func(r *rig) {
		foreign := r.addForeignDisk()
		r.spec.Disks = append(r.spec.Disks, diskSpec{Role: logDisk, DeleteOnRemove: true})
		id := r.create().ID
		boot := r.disk(bootDisk)
		data := r.disk(dataDisk)
		log := r.disk(logDisk)

		r.Plan("-destroy")
		expectEffects(r, map[string]effect.Kind{
			id: effect.Delete, boot.ID: effect.DeleteData, data.ID: effect.DeleteData, log.ID: effect.DeleteData,
		}, foreign.ID)

		r.spec.Setting = 2
		r.spec.Disks = r.spec.Disks[1:2]
		r.configure().Plan().ExpectWarning("restart")
		expectEffects(r, map[string]effect.Kind{
			id: effect.Restart, data.ID: effect.Detach, log.ID: effect.DeleteData,
		}, boot.ID, data.ID, foreign.ID)
		r.ApplyPlan()
		r.expectConverged()
		r.expectDisks(bootDisk, dataDisk, foreignDisk)
	},

	"a saved plan leaves later changes alone": func(r *rig) {
		id := r.create().ID
		for change, byHand := range map[string]func(){
			"an unlinked NIC": func() { r.unlinkNIC(id) },
			"more memory":     func() { r.setMemory(id, 2048) },
			"another NIC":     func() { r.addNIC(id) },
			"another disk":    func() { r.attach(id, r.makeDisk(byHandDisk), byHandDisk) },
			"a stop":          func() { r.setPower(id, false) },
		} {
			r.spec.Description = change
			r.configure().Plan().ExpectOnly(r.address(), "update")
			byHand()
			want := r.guest()
			if r.ApplyStalePlan().Err == nil {
				want.Description = change
			}
			if diff := cmp.Diff(want, r.guest()); diff != "" {
				r.t.Errorf("after %s, the saved plan did more than its edit (-want +got):\n%s", change, diff)
			}
			r.Apply()
		}
	},

	"a planned disk does not displace one added since": func(r *rig) {
		id := r.create().ID
		r.spec.Disks = append(r.spec.Disks, diskSpec{Role: logDisk})
		r.configure().Plan()
		r.attach(id, r.makeDisk(byHandDisk), logDisk)
		added := r.disk(byHandDisk)
		r.ApplyStalePlan()
		r.expectAttached(added)
	},

	"a saved destroy keeps a disk added since": func(r *rig) {
		id := r.create().ID
		r.Plan("-destroy")
		r.attach(id, r.makeDisk(byHandDisk), byHandDisk)
		added := r.disk(byHandDisk)
		r.ApplyStalePlan()
		r.expectKept(added)
	},

	"unknown values that may delete a disk are announced": func(r *rig) {
		const keys = `resource "terraform_data" "keys" { input = %s }`
		r.spec.Disks = nil
		r.spec.DiskKeys = "terraform_data.keys.output"
		r.otherConfig = fmt.Sprintf(keys, `["data"]`)
		r.create()
		data := r.disk(dataDisk)
		r.otherConfig = fmt.Sprintf(keys, "[]")
		plan := r.configure().Plan()
		warned := regexp.MustCompile(`(?i)delet|destroy|lost`).MatchString(diagnosticsOf(plan))
		listed := r.PlannedEffects().Permits(effect.DeleteData, data.ID)
		r.ApplyPlan()
		if !warned || !listed {
			r.expectKept(data)
		}
	},

	"no warning says that a replaced disk keeps its data": func(r *rig) {
		standalone := r.addStandaloneDisk()
		r.create()
		plan := r.Plan("-replace=" + standalone)
		reassurance := regexp.MustCompile(`(?i)keeps? (its|the) data|(is|are) kept|data kept|\b(stays|remains)\b`)
		condition := regexp.MustCompile(`(?i)replac|\b(unless|if|may)\b`)
		for _, warning := range slices.Concat(plan.Warnings, r.TryApply(acctest.PlanFile).Warnings) {
			if reassurance.MatchString(warning) && !condition.MatchString(warning) {
				r.t.Errorf("this is untrue: %s", warning)
			}
		}
	},

	"a deletion that a snapshot prevents is not called done": func(r *rig) {
		r.spec.Disks[0].DeleteOnRemove = true
		id := r.create().ID
		data := r.disk(dataDisk)
		declared := r.spec.Disks
		r.takeSnapshot(id)
		r.spec.Disks = nil
		if r.configure().TryApply().Err == nil && slices.Contains(r.guest().Disks, data.ID) {
			r.Plan().ExpectOnly(r.address(), "update")
		}
		r.spec.Disks = declared
		r.spec.Description = "new"
		if g := r.create(); g.Description != "new" {
			r.t.Errorf("a later edit was not made: %+v", g)
		}
	},
}

// expectEffects checks that the saved plan lists these effects by ID, and deletes none of the kept disks.
func expectEffects(r *rig, want map[string]effect.Kind, kept ...string) {
	r.t.Helper()
	effects := r.PlannedEffects()
	for id, kind := range want {
		if !slices.ContainsFunc(effects.OfKind(kind), func(e effect.Effect) bool { return e.ID == id }) {
			r.t.Errorf("the plan lacks %s of %s: %+v", kind, id, effects)
		}
	}
	for _, id := range kept {
		if effects.Permits(effect.Delete, id) {
			r.t.Errorf("the plan deletes %s: %+v", id, effects)
		}
	}
}
