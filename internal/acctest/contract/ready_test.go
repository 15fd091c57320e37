package contract

import (
	"net/http"
	"slices"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/server"
)

const withRollback = "rollback_on_failure = true"

var restartEndsWhenReady = rows{
	"a guest that is not ready stops its group, also in the next apply": func(r *rig) {
		before := createGroup(r, 3)
		service := r.serveHealth()
		service.check(shortCheck)
		r.spec.Setting = badSetting
		for range 2 {
			r.configure().TryApply().ExpectError("not ready", "503")
			expectRestarted(r, before, 1)
		}
		service.check(longCheck)
		service.expectOneAtATime()
		r.spec.Setting = 2
		r.configure().Apply()
		r.expectConverged()
	},

	"a create only warns, and a restart is rolled back": func(r *rig) {
		service := r.serveHealth()
		service.slowness = 1 << 20
		service.check(shortCheck, withRollback)
		r.configure().Apply().ExpectWarning("not ready")
		service.slowness = 0
		before := r.guest()

		r.spec.Setting = badSetting
		r.spec.Description = "new"
		r.configure().TryApply().ExpectError("not ready", "rolled back")
		if g := r.guest(); !g.Running || g.Setting != 1 || g.Description != "old" || g.Boots != before.Boots+2 {
			r.t.Errorf("want it running as before, after two more boots, and got %+v", g)
		}
		r.Plan("-refresh=false").ExpectOnly(r.address(), "update").ExpectWarning("will restart")
		r.spec.Setting = 1
		r.spec.Description = "old"
		r.configure()
		r.expectConverged()
	},

	"a guest that does not start is rolled back, with the disk that was to go": func(r *rig) {
		r.spec.More = withRollback
		r.spec.Disks = []diskSpec{{Role: dataDisk, DeleteOnRemove: true}}
		r.create()
		data := r.disk(dataDisk)
		rule := r.rule(startRequest)
		rule.Times = server.Always
		rule.Fault = func(w http.ResponseWriter, req *http.Request, engine http.Handler) {
			if r.guests()[0].Setting == badSetting {
				server.ProxyPage(http.StatusInternalServerError)(w, req, engine)
				return
			}
			engine.ServeHTTP(w, req)
		}
		r.engine.Inject(rule)
		r.spec.Setting = badSetting
		r.spec.Disks = nil
		r.configure().TryApply().ExpectError("could not start", "rolled back")
		r.expectAttached(data)
		if g := r.guest(); !g.Running || g.Setting != 1 {
			r.t.Errorf("want it running as before, and got %+v", g)
		}
	},

	"the apply after Ctrl-C makes the check, and rolls back": func(r *rig) {
		service := r.serveHealth()
		service.check(shortCheck, withRollback)
		r.create()
		r.spec.Setting = badSetting
		r.injectOnce(startRequest, r.CtrlC(acctest.AfterEngineActs))
		r.configure().TryApply().ExpectError()
		r.engine.Jobs.Wait()
		r.TryApply().ExpectError("not ready", "rolled back")
		r.spec.Setting = 1
		r.configure()
		r.expectConverged()
	},

	"the newest snapshots from before restarts stay, and nobody else's goes": func(r *rig) {
		r.spec.More = "snapshots_before_restart = 2"
		id := r.create().ID
		r.takeSnapshot(id)
		for _, setting := range []int{2, 4, 5} {
			r.spec.Setting = setting
			r.configure().Apply()
		}
		r.expectConverged()
		expectSnapshots(r, snapshot{true, 1}, snapshot{false, 2}, snapshot{false, 4})
		r.spec.More = "snapshots_before_restart = 0"
		r.configure().Apply()
		expectSnapshots(r, snapshot{true, 1})
	},
}

// expectRestarted checks how many of the guests have booted since they were as before.
func expectRestarted(r *rig, before []guest, want int) {
	r.t.Helper()
	r.engine.Jobs.Wait()
	restarted := slices.DeleteFunc(r.guests(), func(g guest) bool {
		return slices.ContainsFunc(before, func(old guest) bool { return old.ID == g.ID && old.Boots == g.Boots })
	})
	if len(restarted) != want {
		r.t.Errorf("want %d restarted, and got %+v", want, restarted)
	}
}

func expectSnapshots(r *rig, want ...snapshot) {
	r.t.Helper()
	if got := r.snapshots(r.guest().ID); !slices.Equal(got, want) {
		r.t.Errorf("the snapshots are %+v, want %+v", got, want)
	}
}
