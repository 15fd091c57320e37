package contract

import (
	"net/http"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
)

// twoPools makes one pool and then another, so a run that goes on after a fault leaves a trace.
const twoPools = `
resource "proxmox_virtual_environment_pool" "first" { pool_id = "first" }
resource "proxmox_virtual_environment_pool" "second" {
  pool_id    = "second"
  depends_on = [proxmox_virtual_environment_pool.first]
}`

func TestFaultsEndTheRunAtTheirRequest(t *testing.T) {
	t.Parallel()
	kinds := map[string]func(*acctest.Workspace, acctest.Moment) server.Fault{
		"outage": (*acctest.Workspace).Outage,
		"kill":   (*acctest.Workspace).Kill,
		"Ctrl-C": (*acctest.Workspace).CtrlC,
	}
	moments := map[string]acctest.Moment{"before": acctest.BeforeEngineActs, "after": acctest.AfterEngineActs}
	for name, fault := range kinds {
		for when, moment := range moments {
			t.Run(name+" "+when, func(t *testing.T) {
				t.Parallel()
				engine := pvetest.New(t)
				w := engine.Workspace().Configure(twoPools)
				engine.Inject(server.Rule{Method: http.MethodPost, Path: "/pools$", Fault: fault(w, moment)})
				if w.TryApply().Err == nil {
					t.Error("the apply succeeded")
				}
				made := engine.Get("/pools/first") != nil
				// The provider may finish a create that Ctrl-C interrupts.
				if made != bool(moment) && (name != "Ctrl-C" || !made) {
					t.Errorf("the engine acted: %t", made)
				}
				if engine.Get("/pools/second") != nil {
					t.Error("the run went on")
				}
				w.Configure(`data "proxmox_virtual_environment_version" "now" {}`).Plan()
			})
		}
	}
}

func TestLateRequestIsCarriedOutAfterItsResponse(t *testing.T) {
	t.Parallel()
	engine := pvetest.New(t)
	engine.Inject(server.Rule{Method: http.MethodPost, Path: "/pools$", Fault: engine.CarryOutLate(time.Millisecond)})
	engine.Workspace().Configure(twoPools).TryApply()
	engine.WaitIdle()
	if first := engine.Writes()[0]; first.Status != http.StatusGatewayTimeout || engine.Get("/pools/first") == nil {
		t.Errorf("the first write was %v, and the pool is %v", first, engine.Get("/pools/first"))
	}
}
