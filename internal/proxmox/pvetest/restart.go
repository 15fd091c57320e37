package pvetest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
)

// ReadyCheck returns the attribute ready_check for a service on loopback, which is ready while isReady says so.
func (r *Rig) ReadyCheck(isReady func() bool) string {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !isReady() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	r.T.Cleanup(service.Close)
	host, port, err := net.SplitHostPort(service.Listener.Addr().String())
	r.Must(err)
	return fmt.Sprintf(`ready_check = { host = %q, port = %s, path = "/", timeout = "100ms" }`, host, port)
}

// RestartOptions draws the attributes that shape a guest's restarts, for a convergence test.
type RestartOptions struct {
	// HadSnapshots is true once a configuration has asked for snapshots.
	HadSnapshots bool

	rig        *Rig
	readyCheck string
	snapshots  int
}

// NewRestartOptions returns options whose ready check always passes.
func (r *Rig) NewRestartOptions() *RestartOptions {
	return &RestartOptions{rig: r, readyCheck: r.ReadyCheck(func() bool { return true })}
}

// Draw returns random values of the attributes. It asks for snapshots only if they are possible.
func (o *RestartOptions) Draw(random *rand.Rand, canSnapshot bool) string {
	o.snapshots = 0
	if canSnapshot {
		o.snapshots = random.IntN(3)
	}
	o.HadSnapshots = o.HadSnapshots || o.snapshots > 0
	text := fmt.Sprintf("snapshots_before_restart = %d\nrollback_on_failure = %t\n", o.snapshots, random.IntN(2) == 0)
	if random.IntN(2) == 0 {
		text += o.readyCheck
	}
	return text
}

// Check fails the test if the guest has more snapshots than were last drawn.
func (o *RestartOptions) Check(id int) {
	r := o.rig
	r.T.Helper()
	// The listing ends with the guest's present state.
	if listed := r.Sim.List(r.GuestPath(id, "/snapshot")); len(listed)-1 > o.snapshots {
		r.T.Errorf("want at most %d snapshots, got %v", o.snapshots, listed)
	}
}
