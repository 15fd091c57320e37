package server

import (
	"bytes"
	"maps"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
)

// Response is a response held in memory. It is the http.ResponseWriter that engines and
// faults write to, so that a fault can still drop or replace what the engine said.
type Response struct {
	Status int
	// Reason is the phrase after the status code. Empty means the standard one.
	Reason string
	Body   bytes.Buffer

	header http.Header
	lost   bool
}

// Call runs a handler in process. Given an engine's own handler, it is how a test acts
// as an administrator without touching the request log or the injected faults.
func Call(handler http.Handler, r *http.Request) *Response {
	answer := &Response{Status: http.StatusOK, header: http.Header{}}
	handler.ServeHTTP(answer, r)
	return answer
}

// Header implements http.ResponseWriter.
func (a *Response) Header() http.Header { return a.header }

// WriteHeader implements http.ResponseWriter.
func (a *Response) WriteHeader(status int) { a.Status = status }

// Write implements http.ResponseWriter.
func (a *Response) Write(p []byte) (int, error) { return a.Body.Write(p) }

// SetReason replaces the reason phrase of the status line, which is where Proxmox VE
// puts its error messages.
func SetReason(w http.ResponseWriter, phrase string) {
	if answer, ok := w.(*Response); ok {
		answer.Reason = strings.TrimSpace(strings.NewReplacer("\r", " ", "\n", " ").Replace(phrase))
	}
}

func (a *Response) send(w http.ResponseWriter, r *http.Request) {
	if a.lost {
		panic(http.ErrAbortHandler) // net/http's way to close the connection without a word
	}
	if conn, ok := r.Context().Value(connKey{}).(*reasonConn); ok && a.Reason != "" {
		line := "HTTP/1.1 " + strconv.Itoa(a.Status) + " " + a.Reason + "\r\n"
		conn.statusLine.Store(&line)
	}
	maps.Copy(w.Header(), a.header)
	if a.Body.Len() > 0 {
		w.Header().Set("Content-Length", strconv.Itoa(a.Body.Len()))
	}
	w.WriteHeader(a.Status)
	_, _ = w.Write(a.Body.Bytes()) // a client that left needs no answer
}

type connKey struct{}

// reasonConn swaps the next status line on its way out. net/http has no setting for the
// reason phrase, and hijacking the connection would end its keep-alive.
type reasonConn struct {
	net.Conn
	statusLine atomic.Pointer[string]
}

func (c *reasonConn) Write(p []byte) (int, error) {
	line := c.statusLine.Swap(nil)
	if line == nil {
		return c.Conn.Write(p)
	}
	_, rest, _ := bytes.Cut(p, []byte("\r\n"))
	if _, err := c.Conn.Write(append([]byte(*line), rest...)); err != nil {
		return 0, err
	}
	return len(p), nil
}

type reasonListener struct{ net.Listener }

func (l reasonListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &reasonConn{Conn: conn}, nil
}
