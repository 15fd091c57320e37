package server

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

// Fault answers a request in the engine's place. It may pass the request on, or not.
type Fault func(w http.ResponseWriter, r *http.Request, engine http.Handler)

// LoseResponse lets the engine act, then closes the connection without answering.
func LoseResponse() Fault { return AfterActing(Disconnect()) }

// Disconnect closes the connection before the engine sees the request.
func Disconnect() Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		if answer, ok := w.(*Response); ok {
			answer.lost = true
		}
	}
}

// AfterActing lets the engine act, discards its response and sends the fault's, as a
// proxy does when it times out.
func AfterActing(fault Fault) Fault {
	return func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		Call(engine, r)
		fault(w, r, http.NotFoundHandler())
	}
}

// CarryOutLate answers 504 at once, as a proxy does when it times out, and hands the request
// to the engine after the delay. [Jobs.Wait] waits for that.
func (s *Server) CarryOutLate(delay time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if body, err := io.ReadAll(r.Body); err == nil {
			late := r.Clone(context.WithoutCancel(r.Context()))
			late.Body = io.NopCloser(bytes.NewReader(body))
			s.Jobs.After(delay, func() { Call(engine, late) })
		}
		ProxyPage(http.StatusGatewayTimeout)(w, r, engine)
	}
}

// Respond sends a fixed response. The engine does not see the request.
func Respond(status int, contentType, body string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) // an Answer takes every write
	}
}

// ProxyPage is the HTML page of a proxy in front of the engine: 502 or 503 when the
// engine is away, 404 when it is misrouted, 200 for a login portal.
func ProxyPage(status int) Fault {
	title := fmt.Sprintf("%d %s", status, http.StatusText(status))
	return Respond(status, "text/html",
		"<html><head><title>"+title+"</title></head><body><h1>"+title+"</h1></body></html>\n")
}

// Stall holds the request for d before the engine sees it. If the client gives up
// first, the engine never does.
func Stall(d time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if !sleep(r.Context(), d) {
			Disconnect()(w, r, engine)
			return
		}
		engine.ServeHTTP(w, r)
	}
}

// Before runs hook and then serves the request. The hook may call the simulator.
func Before(hook func()) Fault {
	return func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		hook()
		engine.ServeHTTP(w, r)
	}
}

// After runs hook once the engine has acted and before the client has the response.
func After(hook func()) Fault {
	return func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		engine.ServeHTTP(w, r)
		hook()
	}
}
