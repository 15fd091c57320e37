package pvetest

import (
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/virtform/virtform/internal/sim/server"
)

// InOrder holds the request that matches second until the engine has served one that matches first. It settles
// the order of resources that tofu applies in parallel.
func (e *Engine) InOrder(first, second server.Rule) {
	served := make(chan struct{})
	first.Fault = server.After(sync.OnceFunc(func() { close(served) }))
	second.Fault = e.holdUntil(served)
	e.Inject(first)
	e.Inject(second)
}

// Together holds the requests that match the rule until its Times of them have arrived.
func (e *Engine) Together(rule server.Rule) {
	var arrived atomic.Int64
	complete := make(chan struct{})
	hold := e.holdUntil(complete)
	rule.Fault = func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if int(arrived.Add(1)) == rule.Times {
			close(complete)
		}
		hold(w, r, engine)
	}
	e.Inject(rule)
}

func (e *Engine) holdUntil(released <-chan struct{}) server.Fault {
	return server.Before(func() {
		select {
		case <-released:
		case <-e.t.Context().Done():
		}
	})
}
