package server

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Always is the Times of a Rule that fires until it is removed.
const Always = -1

// Rule says which requests get a Fault. Conditions left empty match every request.
type Rule struct {
	Method string
	// Path is a regular expression, searched for in the path: `/vms/[^/]+/start$`.
	Path string
	// Body is text that the body of a write must contain.
	Body string
	// WritesOnly leaves out reads and logins.
	WritesOnly bool
	// Nth is the first matching request that gets the fault, counted from 1. Zero means 1.
	Nth int
	// Times is how many matching requests in a row get it. Zero means 1.
	Times int
	// Each counts Nth and Times separately for each method, path and body, so that the order of
	// concurrent requests does not decide which of them gets the fault.
	Each  bool
	Fault Fault
}

// Injection is a Rule in force.
type Injection struct {
	rule    Rule
	path    *regexp.Regexp
	matches map[string]int // The lock of the server's rules guards it.
	fired   atomic.Int64
	removed atomic.Bool
}

// Inject puts a rule in force. Where several fire on one request, the first is outermost.
// It panics if the rule's Path is not a regular expression.
func (s *Server) Inject(rule Rule) *Injection {
	injection := &Injection{rule: rule, path: regexp.MustCompile(rule.Path), matches: map[string]int{}}
	s.rules.mu.Lock()
	defer s.rules.mu.Unlock()
	s.rules.injections = append(s.rules.injections, injection)
	return injection
}

// ClearFaults removes every rule.
func (s *Server) ClearFaults() {
	s.rules.mu.Lock()
	defer s.rules.mu.Unlock()
	s.rules.injections = nil
}

// Fired counts the requests that got the fault, so a test can prove that it happened.
func (i *Injection) Fired() int { return int(i.fired.Load()) }

// Remove takes the rule out of force.
func (i *Injection) Remove() { i.removed.Store(true) }

func (i *Injection) fires(r Request) bool {
	rule := i.rule
	if i.removed.Load() || (rule.Method != "" && rule.Method != r.Method) || (rule.WritesOnly && !r.Write) ||
		!i.path.MatchString(r.Path) || !strings.Contains(r.Body, rule.Body) {
		return false
	}
	key := ""
	if rule.Each {
		key = r.Method + " " + r.Path + " " + r.Body
	}
	i.matches[key]++
	position := i.matches[key] - max(rule.Nth, 1)
	if position < 0 || (rule.Times != Always && position >= max(rule.Times, 1)) {
		return false
	}
	i.fired.Add(1)
	return true
}

type rules struct {
	mu         sync.Mutex
	injections []*Injection
}

// wrap puts the faults that fire for the request in front of the engine.
func (rs *rules) wrap(request Request, engine http.Handler) http.Handler {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for _, injection := range slices.Backward(rs.injections) {
		if injection.fires(request) {
			next := engine
			engine = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { injection.rule.Fault(w, r, next) })
		}
	}
	return engine
}
