package server_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
)

// counter is an engine that counts the requests it acts on.
type counter struct {
	*server.Server
	client *http.Client
	acted  atomic.Int64
}

func start(t *testing.T, options server.Options) *counter {
	t.Helper()
	srv, err := server.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(srv.Close)
	c := &counter{Server: srv, client: srv.Client()}
	srv.HidePaths("/tickets/")
	srv.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.acted.Add(1)
		server.SetReason(w, r.URL.Query().Get("reason"))
		_, _ = io.Copy(w, r.Body)
	}), "/login")
	return c
}

// post returns the status line, or "lost".
func (c *counter) post(path, body string) string {
	response, err := c.client.Post(c.URL()+path, "text/plain", strings.NewReader(body))
	if err != nil {
		return "lost"
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.Status
}

func TestFaults(t *testing.T) {
	for name, test := range map[string]struct {
		fault  server.Fault
		status string
		acted  int64
	}{
		"lost answer":        {server.LoseResponse(), "lost", 1},
		"lost request":       {server.Disconnect(), "lost", 0},
		"proxy":              {server.ProxyPage(503), "503 Service Unavailable", 0},
		"proxy that gave up": {server.AfterActing(server.ProxyPage(502)), "502 Bad Gateway", 1},
		"stall":              {server.Stall(time.Millisecond), "200 OK", 1},
	} {
		c := start(t, server.Options{})
		c.Inject(server.Rule{Fault: test.fault})
		if status := c.post("/", ""); status != test.status || c.acted.Load() != test.acted {
			t.Errorf("%s: %s after %d actions, want %s after %d", name, status, c.acted.Load(), test.status, test.acted)
		}
	}
}

func TestRuleFiresOnTheRequestsItNames(t *testing.T) {
	c := start(t, server.Options{})
	injection := c.Inject(server.Rule{
		Method: "POST", Path: "^/a$", Body: "x", Nth: 2, Times: 2, Fault: server.ProxyPage(502),
	})
	var codes []string
	for _, request := range [][2]string{{"/a", "x"}, {"/b", "x"}, {"/a", "y"}, {"/a", "x"}, {"/a", "x"}, {"/a", "x"}} {
		codes = append(codes, c.post(request[0], request[1])[:3])
	}
	if want := []string{"200", "200", "200", "502", "502", "200"}; !slices.Equal(codes, want) || injection.Fired() != 2 {
		t.Errorf("got %v, fired %d; want %v, fired 2", codes, injection.Fired(), want)
	}
}

func TestRuleCanCountEachRequestByItself(t *testing.T) {
	c := start(t, server.Options{})
	c.Inject(server.Rule{Each: true, Fault: server.ProxyPage(502)})
	var codes []string
	for _, request := range [][2]string{{"/a", "x"}, {"/a", "y"}, {"/a", "x"}, {"/b", "x"}, {"/a", "y"}} {
		codes = append(codes, c.post(request[0], request[1])[:3])
	}
	if want := []string{"502", "502", "200", "502", "200"}; !slices.Equal(codes, want) {
		t.Errorf("got %v, want %v", codes, want)
	}
}

func TestHooksSurroundTheEngine(t *testing.T) {
	c := start(t, server.Options{})
	var before, after atomic.Int64
	c.Inject(server.Rule{Fault: server.Before(func() { before.Store(c.acted.Load() + 10) })})
	c.Inject(server.Rule{Fault: server.After(func() { after.Store(c.acted.Load() + 10) })})
	c.post("/", "")
	if before.Load() != 10 || after.Load() != 11 {
		t.Errorf("the hooks saw %d and %d, want 10 and 11", before.Load(), after.Load())
	}
}

func TestReasonPhraseIsForOneAnswer(t *testing.T) {
	c := start(t, server.Options{})
	first, second := c.post("/?reason=no+such%0AVM", "body"), c.post("/", "body")
	if first != "200 no such VM" || second != "200 OK" {
		t.Errorf("got %q and %q", first, second)
	}
}

func TestRequestLogKeepsNoSecret(t *testing.T) {
	file := filepath.Join(t.TempDir(), "requests.jsonl")
	c := start(t, server.Options{RequestLog: file})
	c.post("/login?password=hunter2", "hunter2")
	c.post("/tickets/hunter2", "hunter2")
	data, err := os.ReadFile(file)
	if err != nil || strings.Contains(string(data), "hunter2") {
		t.Fatalf("log: %s, %v", data, err)
	}
	var last server.Request
	if err := json.Unmarshal([]byte(strings.Split(string(data), "\n")[1]), &last); err != nil || !last.Write ||
		last.RequestBytes != 7 || last.ResponseBytes != 7 {
		t.Errorf("last entry: %+v, %v", last, err)
	}
	if requests, writes := len(c.Requests()), len(c.Writes()); requests != 2 || writes != 1 {
		t.Errorf("%d requests and %d writes, want 2 and 1", requests, writes)
	}
}

func TestWaitCoversJobsThatJobsStart(t *testing.T) {
	c := start(t, server.Options{TaskTime: time.Millisecond})
	c.Jobs.Run(func() { c.Jobs.Run(func() { c.acted.Add(1) }) })
	c.Jobs.Wait()
	if c.acted.Load() != 1 {
		t.Error("Wait returned before the second job had run")
	}
}

func TestOnlyLoopbackIsServed(t *testing.T) {
	if _, err := server.New(server.Options{Listen: "192.0.2.1:0"}); err == nil ||
		!strings.Contains(err.Error(), "loopback") {
		t.Errorf("got %v, want a refusal", err)
	}
}
