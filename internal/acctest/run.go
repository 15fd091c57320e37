package acctest

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"sync"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/transport/wait"
)

// run is one execution of tofu. Faults reach it from the simulator's goroutines.
type run struct {
	// expired is closed when all of the provider's waits are to time out.
	expired chan struct{}
	expire  func()
	// stopped is closed when the provider has been told of Ctrl-C, or tofu has ended.
	stopped     chan struct{}
	markStopped func()

	mu  sync.Mutex
	cmd *exec.Cmd
	// disrupted is true after a signal or an outage.
	disrupted bool
	// atEnd runs once tofu and the provider have both ended.
	atEnd []func()
	// cancels end the contexts of the provider's calls.
	cancels []context.CancelFunc
	// effects are those of the changes that tofu has applied so far.
	effects effect.List
}

func newRun(cmd *exec.Cmd) *run {
	r := &run{cmd: cmd, expired: make(chan struct{}), stopped: make(chan struct{})}
	r.expire = sync.OnceFunc(func() { close(r.expired) })
	r.markStopped = sync.OnceFunc(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, cancel := range r.cancels {
			cancel()
		}
		close(r.stopped)
	})
	return r
}

// callContext returns the context for a call to the provider. The provider's server cancels calls in the
// background after Ctrl-C. This context has ended by the time that stopped is closed, so that a call never
// gets further on one machine than on another.
func (r *run) callContext(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(wait.WithExpiry(ctx, r.expired))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cancels = append(r.cancels, cancel)
	return ctx
}

func (r *run) start() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.cmd.Start()
}

func (r *run) signal(signal os.Signal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.disrupted = true
	_ = r.cmd.Process.Signal(signal) // It only fails when tofu has ended already.
}

// disruptUntilEnd records a fault that lasts until the run ends, with the function that removes it.
func (r *run) disruptUntilEnd(remove func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.disrupted = true
	r.atEnd = append(r.atEnd, remove)
}

func (r *run) addEffects(effects effect.List) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.effects = append(r.effects, effects...)
}

func (r *run) plannedEffects() effect.List {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.effects)
}

func (r *run) wasDisrupted() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.disrupted
}

func (r *run) removeFaults() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, remove := range r.atEnd {
		remove()
	}
}

// execute runs tofu and returns what it printed. After a disruption it also waits for the provider
// and the engine to become idle, and starts a new provider, as the next real command would.
func (w *Workspace) execute(r *run) (string, error) {
	w.T.Helper()
	var output bytes.Buffer
	r.cmd.Stdout = &output
	r.cmd.Stderr = &output
	w.running.Store(r)
	defer w.running.Store(nil)
	if err := r.start(); err != nil {
		return "", err
	}
	err := r.cmd.Wait()
	r.markStopped()
	if r.wasDisrupted() {
		w.observer.close()
		w.Provider.Simulator.WaitForRequests()
		r.removeFaults()
		w.Provider.Simulator.Jobs.Wait()
		w.startProvider()
	}
	return output.String(), err
}
