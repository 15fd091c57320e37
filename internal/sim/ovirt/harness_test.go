package ovirt_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/sim/ovirt"
)

const gib = 1 << 30

// engine drives a simulator over HTTPS. In paths, bodies and expectations, <name> stands
// for an id of the inventory or one that a test saved with as.
type engine struct {
	*ovirt.Simulator
	t      *testing.T
	client *http.Client
	ids    map[string]string
	header http.Header
	// frozen is set once background work no longer ends.
	frozen bool
}

func start(t *testing.T) *engine { return startWith(t, ovirt.Options{}) }

func startWith(t *testing.T, options ovirt.Options) *engine {
	t.Helper()
	t.Parallel()
	options.TaskTime = time.Millisecond
	sim, err := ovirt.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	e := &engine{Simulator: sim, t: t, client: sim.Client(), ids: map[string]string{
		"dc": sim.IDs.DataCenter, "cluster": sim.IDs.Cluster, "host1": sim.IDs.Host1, "host2": sim.IDs.Host2,
		"data": sim.IDs.DataDomain, "fast": sim.IDs.FastDomain, "mgmt": sim.IDs.ManagementProfile,
		"backend": sim.IDs.BackendProfile,
		"debian":  sim.IDs.Template, "debian_disk": sim.IDs.TemplateDisk, "blank": ovirt.BlankTemplate,
	}}
	e.header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}}
	return e.loggedInAs(ovirt.Username)
}

// with returns a client that also sends a header.
func (e *engine) with(name, value string) *engine {
	other := *e
	other.header = e.header.Clone()
	other.header.Set(name, value)
	return &other
}

func (e *engine) loggedInAs(username string) *engine {
	r := http.Request{Header: http.Header{}}
	r.SetBasicAuth(username, ovirt.Password)
	return e.with("Authorization", r.Header.Get("Authorization"))
}

// freeze keeps work that starts from now on from ending, so that a test can inspect it midway.
func (e *engine) freeze() {
	e.frozen = true
	e.Jobs.SetTaskTime(time.Hour)
}

func (e *engine) expand(text string) string {
	for name, id := range e.ids {
		text = strings.ReplaceAll(text, "<"+name+">", id)
	}
	return text
}

// do sends "METHOD /path" below the API's root, and waits for the work that it starts.
func (e *engine) do(request, body string) apiResponse {
	e.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	return e.send(method, e.URL()+"/ovirt-engine/api"+strings.ReplaceAll(path, " ", "%20"), body)
}

func (e *engine) send(method, url, body string) apiResponse {
	e.t.Helper()
	r, err := http.NewRequestWithContext(e.t.Context(), method, e.expand(url), strings.NewReader(e.expand(body)))
	if err != nil {
		e.t.Fatal(err)
	}
	r.Header = e.header.Clone()
	response, err := e.client.Do(r)
	if err != nil {
		e.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		e.t.Fatal(err)
	}
	if !e.frozen {
		e.WaitIdle()
	}
	return apiResponse{
		e: e, request: method + " " + r.URL.RequestURI(),
		status: response.StatusCode, header: response.Header, text: string(text),
	}
}

// ok is like do, for a request that must succeed.
func (e *engine) ok(request, body string) apiResponse {
	e.t.Helper()
	a := e.do(request, body)
	if a.status >= http.StatusMultipleChoices {
		e.t.Fatalf("%s: %d %s", a.request, a.status, a.text)
	}
	return a
}

func (e *engine) get(path string) apiResponse {
	e.t.Helper()
	return e.ok("GET "+path, "")
}

// refusal is a request that must fail with a status, and with these words in the response.
type refusal struct {
	request, body string
	status        int
	words         string
}

func (e *engine) refuses(refusals ...refusal) {
	e.t.Helper()
	for _, r := range refusals {
		e.do(r.request, r.body).is(r.status).says(r.words)
	}
}

// newVM makes <vm> from the debian template, with more fields, and saves its disk as <root>.
func (e *engine) newVM(fields string) {
	e.t.Helper()
	e.ok("POST /vms", vmBody("web", fields)).as("vm")
	e.ids["root"] = e.get("/vms/<vm>/diskattachments").value("disk_attachment.0.id")
}

func (e *engine) runVM(fields string) {
	e.t.Helper()
	e.newVM(fields)
	e.ok("POST /vms/<vm>/start", "{}")
}

func vmBody(name, fields string) string {
	if fields != "" {
		fields = "," + fields
	}
	return fmt.Sprintf(`{"name":%q,"cluster":{"name":"Default"},"template":{"name":"debian-12"}%s}`, name, fields)
}

func diskBody(domain, fields string) string {
	return fmt.Sprintf(`{"provisioned_size":%d,"storage_domains":{"storage_domain":[{"name":%q}]},%s}`, gib, domain,
		fields)
}

type apiResponse struct {
	e       *engine
	request string
	status  int
	header  http.Header
	text    string
}

func (a apiResponse) is(status int) apiResponse {
	a.e.t.Helper()
	if a.status != status {
		a.e.t.Errorf("%s: status %d, want %d: %.400s", a.request, a.status, status, a.text)
	}
	return a
}

func (a apiResponse) says(words string) apiResponse {
	a.e.t.Helper()
	if !strings.Contains(a.text, a.e.expand(words)) {
		a.e.t.Errorf("%s: the response lacks %q: %.400s", a.request, words, a.text)
	}
	return a
}

// has checks fields, each written "path=value". An absent field reads "-", and "#" in a
// path counts a list.
func (a apiResponse) has(expectations ...string) apiResponse {
	a.e.t.Helper()
	for _, expectation := range expectations {
		path, want, _ := strings.Cut(a.e.expand(expectation), "=")
		if got := a.value(path); got != want {
			a.e.t.Errorf("%s: %s is %q, want %q", a.request, path, got, want)
		}
	}
	return a
}

func (a apiResponse) value(path string) string {
	a.e.t.Helper()
	var node any
	if err := json.Unmarshal([]byte(a.text), &node); err != nil {
		a.e.t.Fatalf("%s: %v: %.400s", a.request, err, a.text)
	}
	for name := range strings.SplitSeq(path, ".") {
		list, _ := node.([]any)
		fields, _ := node.(map[string]any)
		switch i, err := strconv.Atoi(name); {
		case name == "#":
			node = len(list)
		case err == nil && i < len(list):
			node = list[i]
		default:
			node = fields[name]
		}
	}
	if node == nil {
		return "-"
	}
	return fmt.Sprint(node)
}

func (a apiResponse) as(name string) apiResponse {
	a.e.t.Helper()
	a.e.ids[name] = a.value("id")
	return a
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
