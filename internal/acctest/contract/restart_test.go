package contract

import (
	"fmt"
	"net/http"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/server"
)

// The sweep tries every fault at every request. These rows try one or two in each phase of a restart.
var whatWeStopWeStart = rows{
	"an outage after the change is queued": restartSurvives(func(r *rig) {
		r.injectOnce(settingRequest, r.Outage(acctest.AfterEngineActs))
	}),
	"a refused shutdown": restartSurvives(func(r *rig) { r.refuse(shutdownRequest) }),
	"Ctrl-C during the shutdown": restartSurvives(func(r *rig) {
		r.injectOnce(shutdownRequest, r.CtrlC(acctest.AfterEngineActs))
	}),
	"an outage during the shutdown": restartSurvives(func(r *rig) {
		r.injectOnce(shutdownRequest, r.Outage(acctest.AfterEngineActs))
	}),
	"one failed read during the shutdown": restartSurvives(func(r *rig) {
		r.injectOnce(shutdownRequest, server.After(func() {
			page := server.ProxyPage(http.StatusInternalServerError)
			r.engine.Inject(server.Rule{Method: http.MethodGet, Fault: page})
		}))
	}),
	"a refused start": restartSurvives(func(r *rig) { r.refuse(startRequest) }),
	"a kill before the start": restartSurvives(func(r *rig) {
		r.injectOnce(startRequest, r.Kill(acctest.BeforeEngineActs))
	}),

	"a refused start while ignore_changes covers the power": func(r *rig) {
		r.spec.More = fmt.Sprintf("lifecycle { ignore_changes = [%s] }", r.powerAttribute())
		before := r.create()
		r.spec.Setting = 2
		refusal := r.refuse(startRequest)
		r.configure().TryApply().ExpectError()
		refusal.Remove()
		if r.guest().Running {
			r.t.Fatal("the guest runs although every start was refused")
		}
		r.Apply()
		r.expectConverged()
		if g := r.guest(); g.Boots != before.Boots+1 {
			r.t.Errorf("the guest booted %d more times, want 1", g.Boots-before.Boots)
		}
	},

	"after a kill before the shutdown the next plan announces the restart": func(r *rig) {
		r.create()
		r.spec.Setting = 2
		r.spec.Disks = append(r.spec.Disks, diskSpec{Role: logDisk})
		r.injectOnce(shutdownRequest, r.Kill(acctest.BeforeEngineActs))
		r.configure().TryApply()
		r.Apply().ExpectWarning("restart")
		r.expectDisks(bootDisk, dataDisk, logDisk)
		r.expectConverged()
	},

	"a guest that someone else stopped stays down": func(r *rig) {
		id := r.importRunning().ID
		r.spec.Setting = 2
		refusal := r.refuse(settingRequest)
		r.configure().TryApply().ExpectError()
		refusal.Remove()
		r.setPower(id, false)
		r.Apply()
		if g := r.guest(); g.Running || g.Setting != 2 {
			r.t.Errorf("want it stopped with the setting 2, and got %+v", g)
		}
	},
}

// restartSurvives restarts a guest whose power is not declared, with a fault. The next apply must
// finish the restart at the latest, and the guest must boot only once more.
func restartSurvives(inject func(*rig)) func(*rig) {
	return func(r *rig) {
		before := r.importRunning()
		r.spec.Setting = 2
		inject(r)
		r.configure().TryApply()
		r.engine.ClearFaults()
		r.engine.Jobs.Wait()
		r.Apply()
		r.expectConverged()
		if g := r.guest(); g.Boots != before.Boots+1 {
			r.t.Errorf("the guest booted %d more times, want 1", g.Boots-before.Boots)
		}
	}
}
