// Package pvetest connects the test harness to the Proxmox VE simulator.
package pvetest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/provider"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Engine is a simulator that lives as long as its test. It is an [acctest.Engine].
// It also holds [acctest.Bystanders], which its listings leave out.
type Engine struct {
	*proxmox.Simulator
	t          testing.TB
	bystanders *bystanders
}

// New starts a simulator, with the given options if there are any.
func New(t testing.TB, options ...server.Options) *Engine {
	t.Helper()
	sim, err := proxmox.New(proxmox.Options{Options: append(options, server.Options{})[0]})
	e := &Engine{Simulator: sim, t: t}
	e.Must(err)
	t.Cleanup(sim.Close)
	e.bystanders = addBystanders(e)
	t.Cleanup(func() {
		if err := e.bystanders.Check(); err != nil && !t.Failed() {
			t.Error(err)
		}
	})
	return e
}

// Admin sends an administrator's request to the simulator. The audit does not attribute it to the provider.
func (e *Engine) Admin(method, path string, params proxmox.Params) (json.RawMessage, error) {
	defer e.Events.BeginTestCall()()
	return e.Simulator.Admin(method, path, params)
}

// Must ends the test if a step of its set-up failed.
func (e *Engine) Must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

// RootLogin holds the environment variables that log in with root's password. The provider also uses
// that password for SSH, so a test that stores snippets needs [Engine.SSHProvider] as well.
var RootLogin = map[string]string{
	"PROXMOX_VE_USERNAME": proxmox.RootUser,
	"PROXMOX_VE_PASSWORD": proxmox.RootPassword,
}

// Provider returns a provider whose only credential is an administrator's token. It verifies TLS, and
// has a home directory of its own. The given environment variables are added to these, or override them.
func (e *Engine) Provider(variables ...map[string]string) acctest.Provider {
	env := map[string]string{
		"PROXMOX_VE_ENDPOINT":  e.URL(),
		"PROXMOX_VE_CA_CERT":   e.CAFile(),
		"PROXMOX_VE_API_TOKEN": proxmox.AdminToken,
		"HOME":                 e.t.TempDir(),
	}
	for _, more := range variables {
		maps.Copy(env, more)
	}
	return acctest.Provider{
		Name: "proxmox", New: provider.New, Env: env, Simulator: e.Server, Bystanders: e.bystanders,
	}
}

// Workspace makes a workspace with the provider from [Engine.Provider].
func (e *Engine) Workspace(variables ...map[string]string) *acctest.Workspace {
	e.t.Helper()
	return acctest.New(e.t, e.Provider(variables...))
}

// RootWorkspace makes a workspace that has root's password beside the token, and
// a provider block that points SSH at the simulator.
func (e *Engine) RootWorkspace() *acctest.Workspace {
	e.t.Helper()
	w := e.Workspace(RootLogin)
	w.WriteFile("provider.tf", e.SSHProvider(""))
	return w
}

// SSHProvider returns a provider block that points SSH at the simulator, with more
// arguments in its ssh block.
func (e *Engine) SSHProvider(arguments string) string {
	return fmt.Sprintf(`provider "proxmox" {
  ssh {
    %s
    dynamic "node" {
      for_each = ["pve", "pve2"]
      content {
        name = node.value
        port = %d
      }
    }
  }
}
`, arguments, e.SSHPort())
}

// Connect returns the client that [Engine.Provider] would use, for tests without tofu.
func (e *Engine) Connect(variables ...map[string]string) *engine.Client {
	e.t.Helper()
	env := e.Provider(variables...).Env
	var diags diag.Diagnostics
	client := provider.Connect(nil, "test", func(name string) string { return env[name] }, &diags)
	if diags.HasError() {
		e.t.Fatal(diags)
	}
	return client
}

// notFound matches the simulator's messages for a missing object. It is deliberately separate
// from the provider's own matching, which is under test.
var notFound = regexp.MustCompile(
	`(?i)does ?n[o']t exist|no such|not found|not defined|no rule at|no format|failed to find`,
)

// Get reads a path below the API's root, with its query, as root. It returns nil
// for a missing object, and a list as the field "items".
func (e *Engine) Get(path string) wire.Object {
	e.t.Helper()
	response, err := e.call(http.MethodGet, path, nil)
	switch {
	case err != nil && notFound.MatchString(err.Error()):
		return nil
	case err != nil:
		e.t.Fatalf("GET %s: %v", path, err)
	case response.Object() == nil:
		return wire.Object{"items": slices.DeleteFunc(response.List(), e.bystanders.isListed)}
	}
	return response.Object()
}

// List returns the items of a collection.
func (e *Engine) List(path string) []wire.Object {
	e.t.Helper()
	return e.Get(path).Objects("items")
}

// Write writes as root, waits for the work to end, and returns the response.
func (e *Engine) Write(method, path string, body wire.Object) wire.Value {
	e.t.Helper()
	response, err := e.call(method, path, body)
	if err != nil {
		e.t.Fatalf("%s %s: %v", method, path, err)
	}
	return response
}

// Send is [Engine.Write] without the response.
func (e *Engine) Send(method, path string, body wire.Object) {
	e.t.Helper()
	e.Write(method, path, body)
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

func (e *Engine) call(method, path string, body wire.Object) (wire.Value, error) {
	path, rawQuery, _ := strings.Cut(path, "?")
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return wire.Value{}, err
	}
	params := proxmox.Params{}
	for name, value := range body {
		if on, isBool := value.(bool); isBool {
			value = 0
			if on {
				value = 1
			}
		}
		text, isScalar := wire.Of(value).Text()
		if !isScalar {
			return wire.Value{}, fmt.Errorf("give %s as one text, as a form would", name)
		}
		params[name] = text
	}
	for name := range query {
		params[name] = query.Get(name)
	}
	data, err := e.Admin(method, path, params)
	if err != nil || len(data) == 0 {
		return wire.Value{}, err
	}
	envelope, err := wire.Decode(fmt.Appendf(nil, `{"data":%s}`, data))
	return envelope.Get("data"), err
}

// MustGuest returns a guest, and ends the test if the engine has none with that ID.
func (e *Engine) MustGuest(id int) proxmox.Guest {
	e.t.Helper()
	g, ok := e.Guest(id)
	if !ok {
		e.t.Fatalf("the engine has no guest %d", id)
	}
	return g
}
