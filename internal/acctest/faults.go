package acctest

import (
	"net/http"
	"os"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
)

// Moment says whether a fault happens before or after the engine has carried out the request.
type Moment bool

// The two moments of a request.
const (
	BeforeEngineActs Moment = false
	AfterEngineActs  Moment = true
)

// hangUpTime is how long a cancelled request's connection may take to close. Only a request that the provider
// keeps after Ctrl-C waits that long.
const hangUpTime = 5 * time.Second

// Outage returns a fault that makes the engine unreachable from its request on, until the command
// ends: a proxy responds to everything with 502. The outage is longer than any of the provider's
// timeouts, but it takes no real time, because all of the provider's waits expire at once.
func (w *Workspace) Outage(moment Moment) server.Fault {
	return w.disruption(func(r *run, response http.ResponseWriter, request *http.Request, engine http.Handler) {
		if moment == AfterEngineActs {
			server.Call(engine, request)
		}
		page := server.ProxyPage(http.StatusBadGateway)
		w.cutOff(r, page)
		r.expire()
		page(response, request, engine)
	})
}

// Kill returns a fault that kills tofu and the provider while they wait for a response. Nothing
// more is saved, and no later request of that run reaches the engine.
func (w *Workspace) Kill(moment Moment) server.Fault {
	return w.disruption(func(r *run, response http.ResponseWriter, request *http.Request, engine http.Handler) {
		if moment == AfterEngineActs {
			server.Call(engine, request)
		}
		// The provider outlives tofu in this process, so it is cut off before it can notice and clean up.
		w.cutOff(r, server.Disconnect())
		r.signal(os.Kill)
		r.expire()
		server.Disconnect()(response, request, engine)
	})
}

// CtrlC returns a fault that interrupts tofu, and holds the response back until the provider has been told.
// With [BeforeEngineActs] the engine only gets the request if the provider does not cancel it.
func (w *Workspace) CtrlC(moment Moment) server.Fault {
	return w.disruption(func(r *run, response http.ResponseWriter, request *http.Request, engine http.Handler) {
		if moment == AfterEngineActs {
			engine.ServeHTTP(response, request)
		}
		r.signal(os.Interrupt)
		<-r.stopped
		if moment == BeforeEngineActs {
			server.Stall(hangUpTime)(response, request, engine)
		}
	})
}

// disruption returns a fault that acts on the running command.
func (w *Workspace) disruption(act func(*run, http.ResponseWriter, *http.Request, http.Handler)) server.Fault {
	w.T.Helper()
	if !w.Provider.inProcess() || w.Provider.Simulator == nil {
		w.T.Fatal("this fault needs a simulator, and a provider in the test's own process")
	}
	return func(response http.ResponseWriter, request *http.Request, engine http.Handler) {
		r := w.running.Load()
		if r == nil {
			engine.ServeHTTP(response, request)
			return
		}
		act(r, response, request, engine)
	}
}

// cutOff applies the fault to every later request of the run.
func (w *Workspace) cutOff(r *run, fault server.Fault) {
	injection := w.Provider.Simulator.Inject(server.Rule{Times: server.Always, Fault: fault})
	r.disruptUntilEnd(injection.Remove)
}
