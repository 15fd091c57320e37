package vm_test

import (
	"testing"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
)

// carryOutLate has the first POST to a path answered with 504. The provider's first look for its result finds
// nothing, and the engine acts before the second. The returned injection counts all POSTs to that path.
func (r *rig) carryOutLate(path string) *server.Injection {
	posts := r.engine.Inject(server.Rule{Method: "POST", Path: path, Times: server.Always, Fault: server.After(func() {
		r.engine.Inject(server.Rule{Method: "GET", Nth: 2, Fault: server.Before(func() {
			r.engine.Jobs.FastForward()
			r.engine.WaitIdle()
		})})
	})})
	r.engine.Inject(server.Rule{Method: "POST", Path: path, Fault: r.engine.CarryOutLate(time.Hour)})
	return posts
}

func TestTemporaryVMThatIsMadeLateIsNotRequestedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createImage("second")
	r.useWeb(rebuilds + running + `template_id = "$template"`).Apply()
	creates := r.carryOutLate("/vms$")
	r.useWeb(rebuilds + running + `template_id = "$second"`).Apply()
	r.engine.WaitIdle()
	r.engine.ExpectCount("/vms", 1)
	if creates.Fired() != 1 {
		t.Errorf("the temporary VM was requested %d times", creates.Fired())
	}
}

func TestShutdownThatIsCarriedOutLateIsNotSentAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.useWeb(running).Apply()
	shutdowns := r.carryOutLate("/shutdown$")
	r.useWeb("cpu_cores = 2").Apply()
	r.engine.WaitIdle()
	g := r.guest("web")
	g.expectEngine(fields{"status": "up", "cpu.topology.cores": 2})
	g.expectRestarts(1)
	if shutdowns.Fired() != 1 {
		t.Errorf("the shutdown was sent %d times", shutdowns.Fired())
	}
}
