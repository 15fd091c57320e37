// Package server is what the engine simulators share: HTTPS on loopback with a CA of
// its own, a request log, fault injection and background jobs.
//
// A simulator calls New, builds its state, and hands its handler to Serve.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// Server is the network side of one simulator.
type Server struct {
	// Jobs runs the engine's background work.
	Jobs *Jobs
	// Events holds what the engine has done to guests and their devices.
	Events Events

	rtt         time.Duration
	listener    net.Listener
	authority   *authority
	http        *http.Server
	log         *requestLog
	rules       rules
	engine      http.Handler
	loginPaths  []string
	secretPaths []string
	inFlight    atomic.Int64
}

// New opens the listener and makes the certificates. Nothing is answered before Serve.
func New(options Options) (*Server, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	listener, err := listenOnLoopback(cmp.Or(options.Listen, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	s := &Server{Jobs: newJobs(cmp.Or(options.TaskTime, DefaultTaskTime)), rtt: options.RTT, listener: listener}
	if s.log, err = openRequestLog(options.RequestLog); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	if s.authority, err = newAuthority(listener.Addr()); err != nil {
		return nil, errors.Join(err, listener.Close(), s.log.close())
	}
	s.http = &http.Server{
		Handler:           http.HandlerFunc(s.serve),
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, conn)
		},
	}
	return s, nil
}

// listenOnLoopback refuses other interfaces, because the simulators' passwords are public.
func listenOnLoopback(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("--listen %q: want an address such as 127.0.0.1:8443: %w", address, err)
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("--listen %q: the simulator serves on loopback only; use 127.0.0.1:%s", address, port)
	}
	return new(net.ListenConfig).Listen(context.Background(), "tcp", net.JoinHostPort(host, port))
}

// Serve starts answering with the engine's handler, in the background. Requests to
// loginPaths do not count as writes, and their bodies are not kept.
func (s *Server) Serve(engine http.Handler, loginPaths ...string) {
	s.engine, s.loginPaths = engine, loginPaths
	config := &tls.Config{Certificates: []tls.Certificate{s.authority.leaf}, MinVersion: tls.VersionTLS12}
	go func() {
		// Serve only returns once Close has shut the listener.
		_ = s.http.Serve(reasonListener{tls.NewListener(s.listener, config)})
	}()
}

// HidePaths keeps what follows each prefix out of the request log, for URLs that are
// credentials themselves. Call it before Serve.
func (s *Server) HidePaths(prefixes ...string) { s.secretPaths = prefixes }

// URL is the server's origin, such as https://127.0.0.1:40123.
func (s *Server) URL() string { return "https://" + s.listener.Addr().String() }

// Close stops the server and its jobs, and removes the CA file.
func (s *Server) Close() {
	s.Jobs.stop()
	// Nothing can be done about a failure to release these.
	_ = errors.Join(s.http.Close(), s.listener.Close(), s.log.close(), s.authority.remove())
}

// WaitForRequests returns when no request is being served, not even one whose client has left.
// A fault must not call it.
func (s *Server) WaitForRequests() {
	for s.inFlight.Load() > 0 {
		time.Sleep(time.Millisecond)
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.inFlight.Add(1)
	defer s.inFlight.Add(-1)
	login := slices.Contains(s.loginPaths, r.URL.Path)
	entry, body := newRequest(r, login)
	for _, prefix := range s.secretPaths {
		if strings.HasPrefix(entry.Path, prefix) {
			entry.Path = prefix + redacted
		}
	}
	if !sleep(r.Context(), s.rtt) {
		return
	}
	answer := Call(s.rules.wrap(entry, s.engine), r)
	entry.Status, entry.RequestBytes, entry.ResponseBytes = answer.Status, body.count, int64(answer.Body.Len())
	if answer.lost {
		entry.Status, entry.ResponseBytes = 0, 0
	}
	// Logged before it is sent, so that a client which has its response finds the entry.
	s.log.add(entry)
	answer.send(w, r)
}

// sleep reports whether the whole time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	if d <= 0 {
		return true
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
