package contract

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/server"
)

// lateBy is how long after its 504 the engine carries a request out.
const lateBy = 300 * time.Millisecond

// The harness checks after every apply that the bystanders of these rows are untouched.
var oursNeedsProof = rows{
	"a guest made in the place of a create that never arrived is not ours": func(r *rig) {
		r.injectOnce(createRequest, r.Outage(acctest.BeforeEngineActs))
		r.configure().TryApply().ExpectError()
		r.addBystander(r.spec.Name)
		r.TryApply()
		r.Destroy()
		r.expectNoGuest()
		r.expectDisks()
	},

	"a guest made while a clone's response is lost is not ours": func(r *rig) {
		r.spec.Clone = true
		r.injectOnce(createRequest, func(w http.ResponseWriter, req *http.Request, engine http.Handler) {
			r.addBystander(r.spec.Name)
			server.ProxyPage(http.StatusBadGateway)(w, req, engine)
		})
		if r.configure().TryApply().Err == nil {
			r.expectConverged()
		}
		r.Destroy()
		r.expectNoGuest()
	},

	"a saved replacement leaves alone a guest that took the tainted one's place": func(r *rig) {
		id := r.create().ID
		r.Run("taint", r.address())
		r.Plan().ExpectOnly(r.address(), "replace")
		r.deleteGuest(id)
		// The engine's creation times are in seconds.
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
		r.addBystander(r.spec.Name)
		r.TryApply(acctest.PlanFile)
	},

	"a guest and a disk that a slow engine makes late exist once": func(r *rig) {
		r.injectOnce(createRequest, r.engine.CarryOutLate(lateBy))
		r.configure().TryApply()
		r.engine.Jobs.Wait()
		r.create()

		r.spec.Disks = append(r.spec.Disks, diskSpec{Role: logDisk})
		r.injectOnce(newDiskRequest, r.engine.CarryOutLate(lateBy))
		r.configure().TryApply()
		r.expectDisks(bootDisk, dataDisk, logDisk)
		r.Apply()
		r.expectDisks(bootDisk, dataDisk, logDisk)
		r.expectConverged()
	},

	"destroy keeps a disk that another guest has": func(r *rig) {
		id := r.create().ID
		data := r.disk(dataDisk)
		r.setPower(id, false)
		r.detach(id, data.ID)
		other, _ := r.makeGuest("other")
		r.attach(other, data.ID, byHandDisk)
		result := r.TryApply("-destroy")
		r.expectKept(data)
		hasData := func(g guest) bool { return g.ID == other && slices.Contains(g.Disks, data.ID) }
		if !slices.ContainsFunc(r.guests(), hasData) {
			r.t.Errorf("the other guest lost the disk: %+v", r.guests())
		}
		if result.Err != nil {
			result.ExpectError(other)
		}
	},

	"a replacement that would delete a data disk fails whatever the volumes are called": func(r *rig) {
		r.disguiseVolumes()
		r.create()
		data := r.disk(dataDisk)
		r.spec.OtherOrigin = true
		r.configure().TryApply().ExpectError("taint")
		r.expectAttached(data)
	},
}

var goneNeedsProof = rows{
	"a response that is not the engine's not-found removes nothing from state": func(r *rig) {
		r.addStandaloneDisk()
		before := r.create()
		disks := r.disks()
		storageAway := server.Respond(http.StatusInternalServerError, "application/json",
			`{"data":null,"message":"could not activate storage 'local-lvm': no such pool available\n"}`)
		for _, rule := range []server.Rule{
			{Fault: server.ProxyPage(http.StatusNotFound)},
			{Fault: server.ProxyPage(http.StatusForbidden)},
			{Path: "/(content|disks)\\b", Fault: storageAway},
		} {
			rule.Method = http.MethodGet
			rule.Times = server.Always
			injection := r.engine.Inject(rule)
			r.TryApply().ExpectEmpty()
			injection.Remove()
		}
		r.Plan().ExpectEmpty()
		if after := r.guest(); after.ID != before.ID || !slices.Equal(disks, r.disks()) {
			r.t.Errorf("the engine had %+v with %+v, and now has %+v with %+v", before, disks, after, r.disks())
		}
	},

	"a guest that was deleted by hand is made again or forgotten": func(r *rig) {
		r.deleteGuest(r.create().ID)
		r.Apply().ExpectOnly(r.address(), "create")
		r.Plan("-destroy")
		r.deleteGuest(r.guest().ID)
		r.ApplyPlan()
		if left := r.Resources(); len(left) > 0 {
			r.t.Errorf("state still has %v", left)
		}
	},

	"a guest that was edited by hand is repaired in place by a limited login": func(r *rig) {
		maps.Copy(r.Provider.Env, r.limitedLogin())
		before := r.create()
		r.rename(before.ID, "renamed")
		r.addNIC(before.ID)
		r.Apply().ExpectOnly(r.address(), "update")
		if g := r.guest(); g.ID != before.ID || g.Name != before.Name || g.NICs != 1 {
			r.t.Errorf("the guest was %+v, and is now %+v", before, g)
		}
	},
}
