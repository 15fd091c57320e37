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
	r.engine.Inject(server.Rule{Path: "/shutdown$", Fault: r.engine.CarryOutLate(500 * time.Millisecond)})
	r.useWeb("cpu_cores = 2").Apply()
	r.engine.WaitIdle()
	g := r.guest("web")
	g.expectEngine(fields{"status": "up", "cpu.topology.cores": 2})
	g.expectRestarts(1)
}
