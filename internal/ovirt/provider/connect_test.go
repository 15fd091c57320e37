package provider_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/ovirt/provider"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const tagConfig = `resource "ovirt_tag" "t" { name = "blue" }` + "\n"

// tryConnecting returns all the messages that the user would see, or "" for a success without
// warnings.
func tryConnecting(t *testing.T, arguments tfvalue.Object, env map[string]string) string {
	var diags diag.Diagnostics
	var messages []string
	getenv := func(name string) string { return env[name] }
	if client := provider.Connect(arguments, "test", getenv, &diags); client != nil {
		if _, err := client.Info(t.Context()); err != nil {
			messages = append(messages, err.Error())
		}
	}
	for _, d := range diags {
		messages = append(messages, d.Summary()+": "+d.Detail())
	}
	return strings.Join(messages, "\n")
}

// issueToken logs in, and returns the token that the client then sends.
func issueToken(t *testing.T, e *ovirttest.Engine) string {
	var token atomic.Value
	e.Inject(server.Rule{Times: server.Always, Fault: func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		token.Store(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		engine.ServeHTTP(w, r)
	}})
	if messages := tryConnecting(t, nil, e.Env()); messages != "" {
		t.Fatal(messages)
	}
	return fmt.Sprint(token.Load())
}

func TestSettingsAreTakenOrExplainedInOneLine(t *testing.T) {
	t.Parallel()
	e, other := ovirttest.New(t), ovirttest.New(t)
	ca, err := os.ReadFile(e.CAFile())
	if err != nil {
		t.Fatal(err)
	}
	text := tfvalue.String
	yes := tfvalue.Bool(true)
	noCA := fields{"OVIRT_CAFILE": ""}
	insecure := fields{"OVIRT_CAFILE": "", "OVIRT_INSECURE": "1"}
	missingFile := filepath.Join(t.TempDir(), "ca.pem")
	closed := "https://" + acctest.ClosedAddress(t)
	caDir := t.TempDir()
	if err := os.WriteFile(filepath.Join(caDir, "ca.pem"), ca, 0o600); err != nil {
		t.Fatal(err)
	}
	for name, tc := range map[string]struct {
		arguments tfvalue.Object
		env       fields
		want      string
	}{
		"variables":    {},
		"bare address": {env: fields{"OVIRT_URL": e.URL()}},
		"block wins": {
			arguments: tfvalue.Object{"password": text(e.Env()["OVIRT_PASSWORD"])},
			env:       fields{"OVIRT_PASSWORD": "old", "OVIRT_TOKEN": "old"},
		},
		"CA as text":        {tfvalue.Object{"tls_ca_bundle": text(string(ca)), "tls_system": yes}, noCA, ""},
		"CA directory":      {tfvalue.Object{"tls_ca_dirs": tfvalue.Strings([]string{caDir})}, noCA, ""},
		"token alone":       {env: fields{"OVIRT_TOKEN": issueToken(t, e), "OVIRT_USERNAME": "", "OVIRT_PASSWORD": ""}},
		"stale token":       {env: fields{"OVIRT_TOKEN": "old"}},
		"only stale token":  {env: fields{"OVIRT_TOKEN": "old", "OVIRT_PASSWORD": ""}, want: "refused the token"},
		"wrong password":    {env: fields{"OVIRT_PASSWORD": "planted"}, want: "check username and password"},
		"no profile":        {env: fields{"OVIRT_USERNAME": "admin"}, want: "admin@internal"},
		"no login":          {env: fields{"OVIRT_PASSWORD": ""}, want: "The login is missing"},
		"no address":        {env: fields{"OVIRT_URL": ""}, want: "Set url or OVIRT_URL"},
		"wrong path":        {env: fields{"OVIRT_URL": e.URL() + "/api"}, want: "/ovirt-engine/api"},
		"wrong prefix":      {env: fields{"OVIRT_URL": e.URL() + "/lab/ovirt-engine/api"}, want: "is not an oVirt engine"},
		"nothing listens":   {env: fields{"OVIRT_URL": closed}, want: "connection refused; check url"},
		"system's CAs":      {env: noCA, want: "not signed by a trusted CA; give the engine's CA"},
		"another CA":        {env: fields{"OVIRT_CAFILE": other.CAFile()}, want: "not signed by a trusted CA"},
		"missing CA file":   {env: fields{"OVIRT_CAFILE": missingFile}, want: "cannot read the CA file"},
		"another name":      {tfvalue.Object{"tls_server_name": text("engine.test")}, nil, "for another name"},
		"insecure":          {env: insecure, want: "verification is off"},
		"insecure, but not": {tfvalue.Object{"tls_system": yes}, insecure, "not signed"},
		"insecure, maybe":   {env: fields{"OVIRT_INSECURE": "maybe"}, want: "neither true nor false"},
		"mock":              {tfvalue.Object{"mock": yes}, nil, "virtform-sim ovirt"},
	} {
		env := e.Env()
		maps.Copy(env, tc.env)
		messages := tryConnecting(t, tc.arguments, env)
		asWanted := strings.Contains(messages, tc.want) && (messages == "") == (tc.want == "")
		if !asWanted || strings.Contains(messages, "\n") || strings.Contains(messages, "planted") {
			t.Errorf("%s: got %q, want one line with %q", name, messages, tc.want)
		}
	}
}

func TestPlainHTTPAtATLSPortIsExplained(t *testing.T) {
	t.Parallel()
	env := ovirttest.New(t).Env()
	env["OVIRT_URL"] = strings.Replace(env["OVIRT_URL"], "https:", "http:", 1)
	if messages := tryConnecting(t, nil, env); !strings.Contains(messages, "use https:// in url or OVIRT_URL") {
		t.Errorf("got %q, want the advice to use https", messages)
	}
}

func TestExtraHeadersAndProxyVariablesReachTheConnection(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	e.Inject(server.Rule{Times: server.Always, Fault: func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if r.Header.Get("X-Gateway") != "open" {
			t.Errorf("%s lacks the header", r.URL.Path)
		}
		engine.ServeHTTP(w, r)
	}})
	headers := tfvalue.Object{"x-gateway": tfvalue.String("open")}.Value(tftypes.Map{ElementType: tftypes.String})
	if messages := tryConnecting(t, tfvalue.Object{"extra_headers": headers}, e.Env()); messages != "" {
		t.Error(messages)
	}

	env := e.Env()
	env["OVIRT_URL"] = "https://engine.test"
	env["HTTPS_PROXY"] = "http://" + acctest.ClosedAddress(t)
	if messages := tryConnecting(t, nil, env); !strings.Contains(messages, "check HTTPS_PROXY") {
		t.Errorf("got %q", messages)
	}
}

func TestAProviderBlockMayDependOnWhatTheApplyMakes(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := e.Workspace()
	w.Configure(tagConfig + fmt.Sprintf(`
		resource "terraform_data" "engine" { input = %q }
		provider "ovirt" {
		  url          = terraform_data.engine.output
		  tls_insecure = true
		}`, e.URL())).Apply()
	if got := e.Get("/tags/" + w.Attr("ovirt_tag.t", "id")).String("name"); got != "blue" {
		t.Errorf("the engine has %q", got)
	}
	w.Plan().ExpectEmpty().ExpectWarning("TLS certificate verification is off")
}

func TestTheExampleKeepsItsPasswordOutOfPlanStateAndLog(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	password := e.Env()["OVIRT_PASSWORD"]
	log := filepath.Join(t.TempDir(), "trace.log")
	p := e.Provider()
	p.Binary = true
	p.Env = fields{
		"TF_VAR_ovirt_url": e.Env()["OVIRT_URL"], "TF_VAR_ovirt_password": password,
		"TF_LOG": "trace", "TF_LOG_PATH": log,
	}
	w := acctest.New(t, p)
	ca, _ := os.ReadFile(e.CAFile())
	w.WriteFile("engine-ca.pem", string(ca))
	var token string
	e.Inject(server.Rule{WritesOnly: true, Fault: func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		token = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		next.ServeHTTP(w, r)
	}})
	w.Configure(acctest.File(t, "examples", "provider", "ovirt", "provider.tf") + tagConfig).Plan()
	plan := w.Run("show", "-json", acctest.PlanFile).Output
	w.ApplyPlan()
	trace, _ := os.ReadFile(log)
	if !strings.Contains(string(trace), "/ovirt-engine/api/tags") || token == "" {
		t.Fatal("the log lacks the provider's requests")
	}
	for name, text := range map[string]string{"log": string(trace), "plan": plan, "state": w.ReadFile(acctest.StateFile)} {
		if strings.Contains(text, password) || strings.Contains(text, token) {
			t.Errorf("the %s holds a secret", name)
		}
	}
}

func TestAnExpiredTokenIsRenewedAndNothingIsDoneTwice(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	page := e.Inject(server.Rule{Method: http.MethodPost, Path: "/api/tags$", Fault: ovirt.InvalidGrantPage()})
	e.Inject(server.Rule{Method: http.MethodPost, Path: "/api/disks$", Fault: server.After(e.ExpireTokens)})
	w := e.Workspace().Configure(tagConfig + acctest.File(t, "examples", "resources", "ovirt_disk", "resource.tf"))
	// A request is repeated only once, so the token must not expire during the other resource's repeat.
	w.Apply("-parallelism=1")
	w.Plan().ExpectEmpty()
	accepted := 0
	for _, write := range e.Writes() {
		if write.Status < http.StatusBadRequest {
			accepted++
		}
	}
	if page.Fired() != 1 || accepted != 2 {
		t.Errorf("the page was shown %d times; writes: %v", page.Fired(), e.Writes())
	}
}

func TestOnlyTheEnginesOwnNotFoundEmptiesState(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := e.Workspace()
	w.Configure(tagConfig).Apply()
	for _, fault := range []server.Fault{server.ProxyPage(404), server.ProxyPage(200), server.Respond(404, "", "")} {
		rule := e.Inject(server.Rule{Path: "/api", Times: server.Always, Fault: fault})
		w.TryPlan().ExpectError("Could not read ovirt_tag")
		rule.Remove()
	}
}

func TestALostResponseNeverAdoptsSomeoneElsesObject(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	e.Send(http.MethodPost, "/tags", wire.Object{"name": "blue"})
	e.Inject(server.Rule{WritesOnly: true, Fault: server.LoseResponse()})
	e.Workspace().Configure(tagConfig).TryApply().ExpectError("ovirt_tag", "answered 409", "import {")
}

func TestAnUnknownProductIsAWarningThatEngineVersionEnds(t *testing.T) {
	t.Parallel()
	sim, err := ovirt.New(ovirt.Options{Product: "Acme Virt"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	w := acctest.New(t, acctest.Provider{Name: "ovirt", New: provider.New, Env: sim.Env()})
	w.Configure(tagConfig).Plan().ExpectWarning("Unknown engine version", "Acme Virt")
	w.Configure(tagConfig + `provider "ovirt" { engine_version = "4.5.3" }`).Plan().ExpectNoWarning()
}
