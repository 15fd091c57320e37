package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"
)

// keptBodyBytes is how much of a request's body tests and rules can see.
const keptBodyBytes = 64 << 10

const redacted = "REDACTED"

var secretParameter = regexp.MustCompile(`(?i)pass|secret|token|ticket|key|otp`)

// Request is one entry of the request log.
type Request struct {
	Time   time.Time `json:"time"`
	Method string    `json:"method"`
	Path   string    `json:"path"`
	// Query is the query string, with the values of secret parameters masked.
	Query string `json:"query,omitempty"`
	// Status is 0 when the response was lost.
	Status        int   `json:"status"`
	RequestBytes  int64 `json:"request_bytes"`
	ResponseBytes int64 `json:"response_bytes"`
	// Write is true for anything but a read or a login.
	Write bool `json:"write"`
	// Body is the start of a write's body. It may hold secrets, so it stays in memory.
	Body string `json:"-"`
}

// String returns the request's line and status, for a test's failure message.
func (r Request) String() string {
	target := url.URL{Path: r.Path, RawQuery: r.Query}
	return fmt.Sprintf("%s %s -> %d", r.Method, target.String(), r.Status)
}

// newRequest starts the entry for r, and makes r's body count what is read from it.
func newRequest(r *http.Request, login bool) (Request, *countingBody) {
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodOptions
	entry := Request{
		Time: time.Now().UTC(), Method: r.Method, Path: r.URL.Path, Query: maskQuery(r.URL),
		Write: !reads && !login,
	}
	body := &countingBody{Reader: r.Body, Closer: r.Body}
	if entry.Write {
		// The handler meets any read error again when it gets past what was kept.
		kept, _ := io.ReadAll(io.LimitReader(r.Body, keptBodyBytes))
		entry.Body, body.Reader = string(kept), io.MultiReader(bytes.NewReader(kept), r.Body)
	}
	r.Body = body
	return entry, body
}

func maskQuery(u *url.URL) string {
	query := u.Query()
	for name := range query {
		if secretParameter.MatchString(name) {
			query.Set(name, redacted)
		}
	}
	return query.Encode()
}

type countingBody struct {
	io.Reader
	io.Closer
	count int64
}

func (b *countingBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.count += int64(n)
	return n, err
}

// keptRequests bounds the memory of a simulator that runs for days.
const keptRequests = 200_000

type requestLog struct {
	mu      sync.Mutex
	entries []Request
	file    *os.File
}

func openRequestLog(path string) (*requestLog, error) {
	if path == "" {
		return &requestLog{}, nil
	}
	// Appending lets a user empty the file between two measurements.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("--request-log: %w", err)
	}
	return &requestLog{file: file}, nil
}

func (l *requestLog) add(entry Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.entries) == keptRequests {
		l.entries = slices.Delete(l.entries, 0, keptRequests/2)
	}
	l.entries = append(l.entries, entry)
	if l.file == nil {
		return
	}
	encoder := json.NewEncoder(l.file)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(entry); err != nil {
		fmt.Fprintln(os.Stderr, "request log:", err)
	}
}

func (l *requestLog) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	file := l.file
	l.file = nil
	if file == nil {
		return nil
	}
	return file.Close()
}

// Requests returns the requests answered since the start or the last ResetRequests.
func (s *Server) Requests() []Request {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	return slices.Clone(s.log.entries)
}

// Writes returns those of Requests that are neither reads nor logins.
func (s *Server) Writes() []Request {
	return slices.DeleteFunc(s.Requests(), func(r Request) bool { return !r.Write })
}

// ResetRequests empties the log in memory. The log file keeps its lines.
func (s *Server) ResetRequests() {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	s.log.entries = nil
}
