package acctest

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/transport/wire"
)

// Engine lets a life-cycle test read and change a simulator.
type Engine interface {
	// Get reads an API path as an administrator. It returns nil for a missing object,
	// and a list as the field "items".
	Get(path string) wire.Object
	// Send writes as an administrator and waits for the work to end.
	Send(method, path string, body wire.Object)
	// WriteCount counts the provider's writes so far.
	WriteCount() int
}

// Call is an administrator's request.
type Call struct {
	// Method and Path default to PUT (DELETE for a removal) and the row's Path.
	Method, Path string
	Body         wire.Object
}

// LifeCycle is one row of the table-driven test. It takes a resource through
// create, update, outside change and repair, import, outside deletion and
// destroy, starting from its example in the manual.
//
// Paths, ImportID and wanted values may hold "{attribute}" of the resource, or
// "{address:attribute}" of another.
type LifeCycle struct {
	// Type is the resource's full name. The subject is the last of that type in its example.
	Type string
	// Path is the object's API path.
	Path string
	// Created and Updated are fields that the engine must hold after each step,
	// by their path in the response. "" stands for an absent field.
	Created, Updated map[string]string
	// Edits are pairs of old and new text that turn the example into its update.
	// A type without them cannot be updated.
	Edits []string
	// Drift is an outside change, which one apply must repair in place.
	Drift []Call
	// Remove deletes the object from outside; the default is DELETE on Path.
	Remove []Call
	// Permanent objects, such as a node's settings, cannot be deleted.
	Permanent bool
	// Exists reports whether the response holds the object. It is needed where Path is a listing.
	Exists func(wire.Object) bool
	// ImportID defaults to "{id}"; "-" is for a type that has no import.
	ImportID string
	// Data maps data sources to attributes that their examples must read, as
	// "data.<type>.<name>" to path to value. Those examples are applied beside the
	// resource's once it exists.
	Data map[string]map[string]string
}

type lifeCycleRun struct {
	LifeCycle
	*Workspace
	engine  Engine
	address string
}

// Run runs the row in a workspace whose provider talks to the engine.
func (row LifeCycle) Run(w *Workspace, engine Engine) {
	w.T.Helper()
	config := File(w.T, "examples", "resources", row.Type, "resource.tf")
	names := regexp.MustCompile(`resource "`+row.Type+`" "([^"]+)"`).FindAllStringSubmatch(config, -1)
	if names == nil {
		w.T.Fatalf("the example has no %s", row.Type)
	}
	r := lifeCycleRun{row, w, engine, row.Type + "." + names[len(names)-1][1]}

	w.Configure(config).Apply().ExpectNoWarning("engine holds another")
	r.expectEngine("create", row.Created)
	r.readData()
	want := row.Created
	if len(row.Edits) > 0 {
		r.expectAction(w.Configure(Edit(w.T, config, row.Edits...)).Apply(), "update")
		r.expectEngine("update", row.Updated)
		want = row.Updated
	}
	if len(row.Drift) > 0 {
		r.send("PUT", row.Drift)
		r.expectAction(w.Apply(), "update")
		r.expectEngine("repair", want)
	}
	r.reimport()
	w.Plan().ExpectEmpty()
	if !row.Permanent {
		r.recreate(want)
	}
	path := r.expand(row.Path)
	w.Destroy()
	if !row.Permanent && r.exists(path) {
		w.T.Errorf("destroy left %s", path)
	}
}

// Edit replaces text. Its last arguments are pairs of old and new text, and it ends the test if an
// old text is missing.
func Edit(t testing.TB, text string, pairs ...string) string {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("there is no %q to replace in:\n%s", pair[0], text)
		}
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// readData checks the row's data sources. It also checks that the plan after the create is empty.
func (r lifeCycleRun) readData() {
	r.T.Helper()
	if len(r.Data) == 0 {
		r.Plan().ExpectEmpty()
		return
	}
	examples := map[string]string{}
	for address := range r.Data {
		typ := strings.Split(address, ".")[1]
		examples[typ] = File(r.T, "examples", "data-sources", typ, "data-source.tf")
	}
	r.WriteFile("data.tf", strings.Join(slices.Collect(maps.Values(examples)), "\n"))
	r.Apply().ExpectEmpty()
	for address, attributes := range r.Data {
		want := map[string]string{}
		for path, value := range attributes {
			want[path] = r.expand(value)
		}
		r.ExpectAttrs(address, want)
	}
	check(r.T, os.Remove(filepath.Join(r.Dir, "data.tf")))
}

func (r lifeCycleRun) reimport() {
	r.T.Helper()
	if r.ImportID == "-" {
		return
	}
	r.WriteFile("import.tf", ImportBlock(r.address, r.expand(cmp.Or(r.ImportID, "{id}"))))
	r.Forget(r.address)
	writes := r.engine.WriteCount()
	result := r.Apply()
	if r.engine.WriteCount() != writes {
		result.fail("the apply after an import wrote to the engine")
	}
	check(r.T, os.Remove(filepath.Join(r.Dir, "import.tf")))
}

func (r lifeCycleRun) recreate(want map[string]string) {
	r.T.Helper()
	calls := r.Remove
	if calls == nil {
		calls = []Call{{}}
	}
	r.send("DELETE", calls)
	r.expectAction(r.Apply(), "create")
	r.expectEngine("second create", want)
}

func (r lifeCycleRun) send(method string, calls []Call) {
	r.T.Helper()
	for _, call := range calls {
		r.engine.Send(cmp.Or(call.Method, method), r.expand(cmp.Or(call.Path, r.Path)), call.Body)
	}
}

func (r lifeCycleRun) expectAction(result *Result, action string) {
	r.T.Helper()
	if got := result.Actions[r.address]; got != action {
		result.fail("planned %q for %s, want %q", got, r.address, action)
	}
	result.ExpectNoWarning("engine holds another")
}

func (r lifeCycleRun) exists(path string) bool {
	doc := r.engine.Get(path)
	return doc != nil && (r.Exists == nil || r.Exists(doc))
}

func (r lifeCycleRun) expectEngine(step string, want map[string]string) {
	r.T.Helper()
	path := r.expand(r.Path)
	if len(want) == 0 && r.Exists == nil {
		r.T.Fatalf("the row says nothing of what the engine holds after the %s", step)
	}
	if !r.exists(path) {
		r.T.Fatalf("after the %s the engine has no %s", step, path)
	}
	doc := r.engine.Get(path)
	for field, value := range want {
		if got := formatValue(ValueAt(doc, field), false); got != r.expand(value) {
			r.T.Fatalf("after the %s, %s of %s is %q, want %q", step, field, path, got, r.expand(value))
		}
	}
}

var reference = regexp.MustCompile(`\{(?:([a-z0-9_.]+):)?([a-z0-9_.]+)\}`)

func (r lifeCycleRun) expand(text string) string {
	r.T.Helper()
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		parts := reference.FindStringSubmatch(match)
		return r.Attr(cmp.Or(parts[1], r.address), parts[2])
	})
}
