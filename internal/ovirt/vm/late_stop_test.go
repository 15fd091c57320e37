package vm_test

import (
	"testing"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
)

func TestShutdownThatIsCarriedOutLateIsNotSentAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.useWeb(running).Apply()
	// The provider's first look finds the VM still running, and the engine acts before its second.
	shutdowns := r.engine.Inject(server.Rule{Path: "/shutdown$", Times: server.Always, Fault: server.After(func() {
		r.engine.Inject(server.Rule{Method: "GET", Nth: 2, Fault: server.Before(func() {
			r.engine.Jobs.FastForward()
			r.engine.WaitIdle()
		})})
	})})
	r.engine.Inject(server.Rule{Path: "/shutdown$", Fault: r.engine.CarryOutLate(time.Hour)})
	r.useWeb("cpu_cores = 2").Apply()
	r.engine.WaitIdle()
	g := r.guest("web")
	g.expectEngine(fields{"status": "up", "cpu.topology.cores": 2})
	g.expectRestarts(1)
	if shutdowns.Fired() != 1 {
		t.Errorf("the shutdown was sent %d times", shutdowns.Fired())
	}
}
