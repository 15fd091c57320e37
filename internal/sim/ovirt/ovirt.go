// Package ovirt simulates an oVirt engine on the wire: its login, its REST API in JSON and
// XML, its background work, locks and refusals, and imageio.
//
// It follows the engine, awkward parts included, and never a client. What it does not
// model responds with 501. Types and paths come from the API description in package spec; the
// rules are written here, a file for each kind of object.
package ovirt

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/spec"
)

// Options are a simulator's settings. The zero value is ready to use.
type Options struct {
	server.Options
	// API replaces the embedded API description, as for a vendor's build.
	API *spec.Document
	// Product and ReportedVersion replace what the engine reports about itself. They do not change its behaviour.
	Product, ReportedVersion string
}

// Simulator is a running engine.
type Simulator struct {
	*server.Server
	// IDs are those of the starting inventory.
	IDs IDs

	engine  *engine
	handler http.Handler
}

// New starts a simulator.
func New(options Options) (*Simulator, error) {
	r, err := newRelease(options)
	if err != nil {
		return nil, err
	}
	srv, err := server.New(options.Options)
	if err != nil {
		return nil, err
	}
	s := &Simulator{Server: srv, engine: newEngine(r, srv)}
	if s.IDs, err = s.engine.seed(options.VMs); err != nil {
		srv.Close()
		return nil, err
	}
	s.handler = s.engine.handler()
	srv.HidePaths(hostImagePath, proxyImagePath)
	srv.Serve(s.handler, tokenPath, logoutPath)
	return s, nil
}

// Close stops the simulator.
func (s *Simulator) Close() {
	s.locked(func(e *engine) {
		e.closed = true
		e.jobEnded.Broadcast()
	})
	s.Server.Close()
}

// Env returns the variables that point a client at the simulator, as its administrator.
func (s *Simulator) Env() map[string]string {
	return map[string]string{
		"OVIRT_URL": s.URL() + apiPath, "OVIRT_USERNAME": Username, "OVIRT_PASSWORD": Password, "OVIRT_CAFILE": s.CAFile(),
	}
}

// StatusError is an unsuccessful response.
type StatusError struct {
	Method, Path string
	Status       int
	Body         string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s %s: %d %s", e.Method, e.Path, e.Status, strings.Join(strings.Fields(e.Body), " "))
}

// Do calls the API as the administrator, outside the request log and the injected faults.
// The path starts below the API's root, as in "/vms?max=1"; body and response are JSON.
func (s *Simulator) Do(method, path, body string) ([]byte, error) {
	if body == "" {
		body = "{}"
	}
	target := apiPath + strings.ReplaceAll("/"+strings.TrimPrefix(path, "/"), " ", "%20")
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	r.Header.Set("Accept", "application/json")
	r.Header.Set("Content-Type", "application/json")
	r.SetBasicAuth(Username, Password)
	a := server.Call(s.handler, r)
	if a.Status >= http.StatusBadRequest {
		return nil, &StatusError{Method: method, Path: path, Status: a.Status, Body: a.Body.String()}
	}
	return a.Body.Bytes(), nil
}

// Admin is like Do, but waits for background work before and after the call.
func (s *Simulator) Admin(method, path, body string) ([]byte, error) {
	s.WaitIdle()
	defer s.WaitIdle()
	return s.Do(method, path, body)
}

// WaitIdle returns when no background work is left.
func (s *Simulator) WaitIdle() { s.Jobs.Wait() }

func (s *Simulator) locked(use func(e *engine)) {
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	use(s.engine)
}
