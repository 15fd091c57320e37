package provider_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/provider"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const planted = "planted-secret"

// Each mistake gets one line that names the argument, and never shows a secret.
func TestWrongSettings(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	closed := "https://" + acctest.ClosedAddress(t)
	for want, variables := range map[string]fieldValues{
		"Set endpoint or PROXMOX_VE_ENDPOINT": {"PROXMOX_VE_ENDPOINT": ""},
		"must be an https URL": {
			"PROXMOX_VE_ENDPOINT": "https://root:" + planted + "@127.0.0.1",
		},
		"connection refused; check the provider's endpoint": {"PROXMOX_VE_ENDPOINT": closed},
		"not an answer of the Proxmox VE API":               {"PROXMOX_VE_ENDPOINT": e.URL() + "/elsewhere"},
		"not signed by a trusted CA; set ca_cert":           {"PROXMOX_VE_CA_CERT": ""},
		"Invalid ca_cert":        {"PROXMOX_VE_CA_CERT": "-----BEGIN NOTHING-----"},
		"set tls_server_name":    {"PROXMOX_VE_TLS_SERVER_NAME": "other.example"},
		"Invalid min_tls":        {"PM_VE_MIN_TLS": "2"},
		"Invalid insecure":       {"PROXMOX_VE_INSECURE": "maybe"},
		"The login is missing":   {"PROXMOX_VE_API_TOKEN": ""},
		"user@realm!name=secret": {"PROXMOX_VE_API_TOKEN": planted},
		`"a@pve!b" were refused; check the provider's api_token`: {"PROXMOX_VE_API_TOKEN": "a@pve!b=" + planted},
		"check the provider's username and password": {
			"PROXMOX_VE_API_TOKEN": "", "PROXMOX_VE_USERNAME": "root@pam", "PROXMOX_VE_PASSWORD": planted,
		},
		"Add the realm": {
			"PROXMOX_VE_API_TOKEN": "", "PROXMOX_VE_USERNAME": "root", "PROXMOX_VE_PASSWORD": planted,
		},
		"csrf_prevention_token together": {"PROXMOX_VE_AUTH_TICKET": planted},
	} {
		env := e.Provider(variables).Env
		var diags diag.Diagnostics
		if c := provider.Connect(nil, "test", func(name string) string { return env[name] }, &diags); c != nil {
			if _, err := c.Version(t.Context()); err != nil {
				diags.AddError("", err.Error())
			}
		}
		if len(diags) != 1 {
			t.Errorf("want one error with %q, got %v", want, diags)
		} else if got := diags[0].Summary() + " " + diags[0].Detail(); !strings.Contains(got, want) ||
			strings.ContainsAny(got, "\n") || strings.Contains(got, planted) {
			t.Errorf("want one line with %q and no secret, got %q", want, got)
		}
	}
}

func TestTicketFromAnEarlierLogin(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	login := e.Write(http.MethodPost, "/access/ticket", wire.Object{
		"username": proxmox.RootUser, "password": proxmox.RootPassword,
	}).Object()
	c := e.Connect(fieldValues{
		"PROXMOX_VE_AUTH_TICKET":           login.String("ticket"),
		"PROXMOX_VE_CSRF_PREVENTION_TOKEN": login.String("CSRFPreventionToken"),
	})
	if _, isRoot := c.Root(); !isRoot {
		t.Error("root's ticket does not count as root")
	}
	if err := c.ApplySDN(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestProviderBlock(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.Workspace(fieldValues{"PROXMOX_VE_API_TOKEN": "", "PROXMOX_VE_CA_CERT": "", "TF_VAR_token": proxmox.AdminToken})
	// The endpoint is unknown in the first plan, and the token is in no file.
	w.Configure(`
variable "token" {
  type      = string
  ephemeral = true
}
resource "terraform_data" "endpoint" { input = "` + e.URL() + `/api2/json/" }
provider "proxmox" {
  endpoint  = terraform_data.endpoint.output
  api_token = var.token
  insecure  = true
}
resource "proxmox_sdn_zone_simple" "lab" { id = "lab" }
resource "proxmox_file" "seed" {
  node_name    = "pve"
  datastore_id = "local"
  source_raw {
    file_name = "seed.iso"
    data      = "text"
  }
}
`).Apply().ExpectWarning("TLS certificate verification is off")
	w.Plan().ExpectEmpty()
	if _, stored := e.File("pve", "local:iso/seed.iso"); !stored || e.Get("/cluster/sdn/zones/lab") == nil {
		t.Error("the zone or the file was not made")
	}
	if strings.Contains(w.ReadFile("terraform.tfstate"), proxmox.AdminToken) {
		t.Error("the token is in state")
	}

	// An edit is planned while the endpoint is unknown again.
	w.Configure(acctest.Edit(t, w.ReadFile("main.tf"), "/api2/json/", "/", `"text"`, `"other text"`)).Apply()
	if data, _ := e.File("pve", "local:iso/seed.iso"); string(data) != "other text" {
		t.Errorf("the file holds %q", data)
	}
}

func TestEngineVersionArgumentOverridesTheCluster(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t, server.Options{EngineVersion: "8.4"})
	e.Workspace().Configure(`
provider "proxmox" { engine_version = "8.4" }
resource "proxmox_sdn_zone_simple" "lab" { id = "lab" }
`).Apply().ExpectNoWarning()
	for _, request := range e.Requests() {
		if strings.HasSuffix(request.Path, "/version") {
			t.Errorf("the provider asked: %v", request)
		}
	}
	if e.Get("/cluster/sdn/zones/lab?running=1") == nil {
		t.Error("the zone is not live")
	}
}

func TestSecretsStayOutOfTheTraceLog(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	p := e.Provider(pvetest.RootLogin, fieldValues{"TF_LOG": "trace", "TF_LOG_PATH": "trace.log"})
	p.Binary = true
	w := acctest.New(t, p)
	w.Configure(e.SSHProvider("") + acctest.File(t, "examples", "resources", "proxmox_file", "resource.tf") + `
resource "proxmox_virtual_environment_vm" "needs_root" {
  node_name     = "pve"
  kvm_arguments = "-no-reboot"
  started       = false
}`).Apply()
	log := w.ReadFile("trace.log")
	if !strings.Contains(log, "/access/ticket") {
		t.Fatal("the log does not show the provider's requests")
	}
	_, tokenSecret, _ := strings.Cut(proxmox.AdminToken, "=")
	for _, secret := range []string{proxmox.RootPassword, tokenSecret, "PVE:root@pam", "qemu-guest-agent"} {
		if strings.Contains(log, secret) {
			t.Errorf("the log has %q", secret)
		}
	}
}
