// Package ovirttest connects the test harness to the oVirt simulator.
package ovirttest

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/provider"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Inventory is a configuration with data sources for the objects that the simulator starts with.
const Inventory = `
data "ovirt_cluster" "main"        { name = "Default" }
data "ovirt_template" "debian"     { name = "debian-12" }
data "ovirt_storage_domain" "data" { name = "data" }
data "ovirt_vnic_profile" "mgmt"   { name = "ovirtmgmt" }
`

// Engine is a simulator that lives as long as its test. It is an [acctest.Engine].
// It also holds [acctest.Bystanders], which its listings leave out.
type Engine struct {
	*ovirt.Simulator
	t          testing.TB
	bystanders *bystanders
}

// New starts a simulator, with the given options if there are any.
func New(t testing.TB, options ...server.Options) *Engine {
	t.Helper()
	return NewWith(t, ovirt.Options{Options: append(options, server.Options{})[0]})
}

// NewWith starts a simulator with settings of oVirt's own, such as a vendor's API.
func NewWith(t testing.TB, options ovirt.Options) *Engine {
	t.Helper()
	sim, err := ovirt.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	e := &Engine{Simulator: sim, t: t}
	e.bystanders = &bystanders{engine: e}
	e.addBystanders()
	t.Cleanup(func() {
		if err := e.bystanders.Check(); err != nil && !t.Failed() {
			t.Error(err)
		}
	})
	return e
}

// Admin sends an administrator's request to the simulator. The audit does not attribute it to the provider.
func (e *Engine) Admin(method, path, body string) ([]byte, error) {
	e.WaitIdle()
	defer e.Events.BeginTestCall()()
	return e.Simulator.Admin(method, path, body)
}

// Provider returns a provider whose environment variables point to this engine.
func (e *Engine) Provider() acctest.Provider {
	return acctest.Provider{
		Name: "ovirt", New: provider.New, Env: e.Env(), Simulator: e.Server, Bystanders: e.bystanders,
	}
}

// Workspace makes a workspace whose provider talks to this engine.
func (e *Engine) Workspace() *acctest.Workspace {
	e.t.Helper()
	return acctest.New(e.t, e.Provider())
}

// Get reads a path below the API's root as an administrator. It returns nil for a
// missing object, and a collection's items also as the field "items".
func (e *Engine) Get(path string) wire.Object {
	e.t.Helper()
	data, err := e.Do(http.MethodGet, path, "")
	var refused *ovirt.StatusError
	if errors.As(err, &refused) && refused.Status == http.StatusNotFound {
		return nil
	}
	doc := e.decode(data, err)
	for name := range doc {
		if items := doc.Objects(name); items != nil && len(doc) == 1 {
			doc.Set("items", slices.DeleteFunc(items, e.bystanders.isListed))
			break
		}
	}
	return doc
}

// List returns the items of a collection.
func (e *Engine) List(path string) []wire.Object {
	e.t.Helper()
	return e.Get(path).Objects("items")
}

// Write writes as an administrator, waits for the work to end, and returns the response.
func (e *Engine) Write(method, path string, body wire.Object) wire.Object {
	e.t.Helper()
	if body == nil && method == http.MethodPost {
		body = wire.Object{}
	}
	var text []byte
	if body != nil {
		var err error
		text, err = json.Marshal(body)
		if err != nil {
			e.t.Fatal(err)
		}
	}
	return e.decode(e.Admin(method, path, string(text)))
}

// Send is [Engine.Write] without the response.
func (e *Engine) Send(method, path string, body wire.Object) {
	e.t.Helper()
	e.Write(method, path, body)
}

// AddBlankVM makes a stopped VM without devices as an administrator, and returns its ID.
func (e *Engine) AddBlankVM(name string) string {
	e.t.Helper()
	return e.Write(http.MethodPost, "/vms", wire.Object{
		"name": name, "cluster": wire.Object{"id": e.IDs.Cluster}, "template": wire.Object{"id": ovirt.BlankTemplate},
	}).String("id")
}

// ExpectCount fails the test unless a collection has that many items.
func (e *Engine) ExpectCount(path string, want int) {
	e.t.Helper()
	if got := len(e.List(path)); got != want {
		e.t.Errorf("%s has %d items, want %d", path, got, want)
	}
}

// WriteCount counts the provider's writes so far.
func (e *Engine) WriteCount() int { return len(e.Writes()) }

// ExpectNoWrites fails the test if the provider wrote since the request log was last reset.
func (e *Engine) ExpectNoWrites() {
	e.t.Helper()
	if writes := e.Writes(); len(writes) > 0 {
		e.t.Errorf("the provider wrote to the engine: %v", writes)
	}
}

func (e *Engine) decode(data []byte, err error) wire.Object {
	e.t.Helper()
	doc := wire.Object{}
	if err == nil && len(data) > 0 {
		doc, err = wire.Decode(data)
	}
	if err != nil {
		e.t.Fatal(err)
	}
	return doc
}
