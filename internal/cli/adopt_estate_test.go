package cli

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/acctest/estate"
	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/cli/adopt"
	"github.com/virtform/virtform/internal/cli/providers"
	"github.com/virtform/virtform/internal/generic"
	ovirtengine "github.com/virtform/virtform/internal/ovirt/engine"
	ovirtfleet "github.com/virtform/virtform/internal/ovirt/fleet"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	ovirt "github.com/virtform/virtform/internal/ovirt/provider"
	ovirtschemas "github.com/virtform/virtform/internal/ovirt/schemas"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// adoptInto runs adopt for a workspace, and expects it to succeed.
func adoptInto(w *acctest.Workspace, flags ...string) outcome {
	t := w.T.(*testing.T)
	t.Helper()
	quieten(w.Provider)
	got := runCommand(t, "dev", w.Provider.Env, append([]string{"adopt", w.Provider.Name, "--out", w.Dir}, flags...)...)
	if got.status != exitOK {
		t.Fatalf("%+v", got)
	}
	return got
}

// configurationOf returns the text of all configuration files in a workspace, modules included.
func configurationOf(w *acctest.Workspace) string {
	var text strings.Builder
	_ = fs.WalkDir(os.DirFS(w.Dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(name) == ".tf" {
			fmt.Fprintf(&text, "# %s\n%s", name, w.ReadFile(name))
		}
		return nil
	})
	return text.String()
}

// expectOnlyImports applies, and expects that to import this many objects and to do nothing else.
func expectOnlyImports(w *acctest.Workspace, e acctest.Engine, count int) {
	t := w.T.(*testing.T)
	t.Helper()
	writes := e.WriteCount()
	applied := w.Run("apply", "-auto-approve", "-no-color")
	expectText(t, applied.Output, fmt.Sprintf("complete! Resources: %d imported, 0 added, 0 changed, 0 destroyed", count))
	if more := e.WriteCount() - writes; more > 0 {
		t.Errorf("%d writes were sent", more)
	}
}

// expectNothingToAdd runs adopt again, and expects it to change no file and to give no warning.
func expectNothingToAdd(w *acctest.Workspace, flags ...string) {
	w.T.Helper()
	before := configurationOf(w)
	got := adoptInto(w, flags...)
	if diff := cmp.Diff(before, configurationOf(w)); diff != "" || strings.Contains(got.stderr, "destroy") {
		w.T.Errorf("%s%s", got.stderr, diff)
	}
}

func editFile(w *acctest.Workspace, name string, pairs ...string) {
	w.T.Helper()
	w.WriteFile(name, acctest.Edit(w.T, w.ReadFile(name), pairs...))
}

func removeFile(w *acctest.Workspace, name string) {
	w.T.Helper()
	if err := os.Remove(filepath.Join(w.Dir, name)); err != nil {
		w.T.Fatal(err)
	}
}

var markLine = regexp.MustCompile(`  # adopted: \w+\n`)

func removeMarks(w *acctest.Workspace) {
	names, _ := fs.Glob(os.DirFS(w.Dir), "*.tf")
	for _, name := range names {
		w.WriteFile(name, markLine.ReplaceAllString(w.ReadFile(name), ""))
	}
}

// expectWholeAdoption adopts everything, and returns the files' text and what the command printed.
func expectWholeAdoption(t *testing.T, w *acctest.Workspace, e acctest.Engine) (text, printed string) {
	t.Helper()
	removeFile(w, "versions.tf")
	got := adoptInto(w, "--types", "all")
	text = configurationOf(w)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(text, got.stdout)
		}
	})
	if strings.Contains(text+got.stdout+got.stderr, estate.Secret) || strings.Contains(got.stdout, "would") {
		t.Error("a secret was written, or an object could not be")
	}
	w.Run("fmt", "-check")
	if validated := w.Run("validate", "-no-color"); strings.Contains(validated.Output, "Warning") {
		t.Error(validated.Output)
	}
	expectOnlyImports(w, e, len(resourceLine.FindAllString(text, -1)))
	removeFile(w, "imports.tf")
	// Giving the secrets changes nothing either.
	for _, match := range variableLine.FindAllStringSubmatch(text, -1) {
		w.Provider.Env["TF_VAR_"+match[1]] = "another"
	}
	for name := range w.Provider.Env {
		if strings.HasSuffix(name, "_data") {
			delete(w.Provider.Env, name)
		}
	}
	w.Plan().ExpectEmpty()

	// The marks alone tell what the folder has, and so does the state alone.
	state := w.ReadFile("terraform.tfstate")
	removeFile(w, "terraform.tfstate")
	expectNothingToAdd(w, "--types", "all")
	w.WriteFile("terraform.tfstate", state)
	removeMarks(w)
	expectNothingToAdd(w, "--types", "all")
	return text, got.stdout
}

// expectEveryType checks that the estate has each importable type, and that adopt wrote it or said why not.
func expectEveryType(t *testing.T, index int, text, printed string) {
	t.Helper()
	for _, d := range providers.All()[index].New("", os.Getenv).(generic.Searcher).Importable() {
		name := d.Names[0]
		written := strings.Contains(text, `resource "`+name+`"`)
		switch leaveOut := engines[index].adoptions[name].LeaveOut; {
		case !estate.Holds(t, d.Names):
			t.Errorf("internal/acctest/estate has no %s", name)
		case written == (leaveOut != ""):
			t.Errorf("%s: written is %t, and the reason against it is %q", name, written, leaveOut)
		case !written:
			expectText(t, printed, leaveOut, "  "+name+"\n")
		}
	}
}

// expectSettings is expectText for a configuration, without regard to its alignment.
func expectSettings(t *testing.T, text string, settings ...string) {
	t.Helper()
	expectText(t, strings.Join(strings.Fields(text), " "), settings...)
}

func TestAdoptAWholeOvirtEngine(t *testing.T) {
	t.Parallel()
	e, _ := estate.Ovirt(t)
	e.Send(http.MethodPost, "/vms", wire.Object{
		"name": "HostedEngine", "cluster": wire.Object{"name": "Default"}, "template": wire.Object{"name": "Blank"},
	})
	w := e.Workspace()
	text, printed := expectWholeAdoption(t, w, e)
	expectEveryType(t, 0, text, printed)
	expectSettings(t, text, "network_id = ovirt_network.storage.id", "parent_id = ovirt_tag.production.id",
		"template_id = ovirt_template.golden.id", "disk_id = ovirt_disk.cache.id", "vm_ids = [ovirt_vm.web.id]",
		"role_id = data.ovirt_role.uservmmanager.id", "password_wo = var.host_pm_",
		`bond_slaves = ["eth2", "eth3"]`, `miimon = "100"`)
	expectText(t, printed, "ovirt_vm: HostedEngine", "ovirt_vm: desktop-01, desktop-02", "part of a VM", "built in")
	for _, unwanted := range []string{"HostedEngine", "desktop-01", `"ovirt_disk" "uploads"`, `"Blank"`} {
		if strings.Contains(text, unwanted) {
			t.Errorf("%s was written", unwanted)
		}
	}
	_, resources, _ := strings.Cut(text, "# imports.tf")
	_, resources, _ = strings.Cut(resources, "# networks.tf")
	if id := regexp.MustCompile(`\w{8}(-\w{4}){3}-\w{12}`).FindString(resources); id != "" {
		t.Errorf("%s was written instead of a reference", id)
	}
	expectText(t, adoptInto(w, "--name", "HostedEngine", "--dry-run").stdout, "ovirt_vm.hostedengine")
}

func TestAdoptAWholeProxmoxCluster(t *testing.T) {
	t.Parallel()
	e, _ := estate.Proxmox(t)
	text, printed := expectWholeAdoption(t, e.Workspace(pvetest.RootLogin), e)
	old, _ := estate.Proxmox8(t)
	w := old.Workspace()
	adoptInto(w, "--types", "all")
	expectOnlyImports(w, old, len(resourceLine.FindAllString(configurationOf(w), -1)))
	expectEveryType(t, 1, text+configurationOf(w), printed)
	expectSettings(t, text, "bridge = proxmox_sdn_vnet.apps.id", "bridge = proxmox_network_linux_bridge.pve_vmbr1.name",
		`resource_id = "vm:${proxmox_virtual_environment_vm.db.vm_id}"`, "zone = proxmox_sdn_zone_simple.lab.id",
		"pool_id = proxmox_virtual_environment_pool.web.pool_id", "path_in_datastore = proxmox_disk.",
		"http_proxy = var.", "data = var.", "backups { keep_daily = 7 keep_weekly = 4 }", "backups { keep_all = true }",
		`log_ratelimit { burst = 10 rate = "5/second" }`)
	if strings.Contains(text, `environment_certificate" "pve" `) || strings.Contains(text, "digest") {
		t.Error("the ACME certificate is managed twice, or a digest was written")
	}

	// A login that may read little gets what it can read, and the reason for the rest.
	token, err := e.AddUser("viewer@pve", "a long password", "VM.Audit", "Datastore.Audit")
	e.Must(err)
	got := adoptInto(e.Workspace(map[string]string{"PROXMOX_VE_API_TOKEN": token}),
		"--types", "all", "--exclude", "db", "--exclude", "proxmox_storage_*", "--dry-run")
	expectText(t, got.stdout, "proxmox_virtual_environment_vm.web", "firewall_options.web")
	expectText(t, got.stderr, "could not be", "Sys.Audit", "--exclude names them")
	if strings.Contains(got.stdout, "vm.db") || strings.Contains(got.stdout, "storage_nfs") {
		t.Errorf("the excluded objects are in:\n%s", got.stdout)
	}
}

// The type here is what the generator makes of an entry with nothing but its paths. No other code knows it.
func TestAdoptANewPlainType(t *testing.T) {
	t.Parallel()
	const name = "ovirt_cpu_profile"
	profile := &generic.Definition{
		Names: []string{name},
		Describe: func() *generic.Type {
			return &generic.Type{
				Name: name, Import: []generic.Template{"{id}"}, Timeout: time.Minute, Read: generic.Get("/cpuprofiles/{id}"),
				List: &generic.Operation{Method: http.MethodGet, Path: "/cpuprofiles", List: "cpu_profile"},
				Fields: attr.Fields{
					{Name: "id", Type: tftypes.String, Mode: attr.Computed, Wire: "id", Path: true},
					{Name: "name", Type: tftypes.String, Mode: attr.Required, Wire: "name"},
					{Name: "cluster_id", Type: tftypes.String, Mode: attr.Required, Wire: "cluster.id"},
				},
			}
		},
		ResourceSchema: func(context.Context) schema.Schema {
			text := schema.StringAttribute{Required: true}
			return schema.Schema{Attributes: map[string]schema.Attribute{
				"id": schema.StringAttribute{Computed: true}, "name": text, "cluster_id": text,
			}}
		},
	}
	w := ovirttest.New(t).Workspace()
	getenv := func(name string) string { return w.Provider.Env[name] }
	provider := ovirt.New("dev", getenv).(*generic.Provider[*ovirtengine.Client])
	catalog := ovirtschemas.Catalog
	catalog.Resources = append([]*generic.Definition{profile}, catalog.Resources...)
	provider.Catalog = &catalog
	client := ovirt.Connect(nil, "dev", getenv, new(diag.Diagnostics))
	_, err := adopt.Job{
		Fleet: &ovirtfleet.Fleet{Client: client}, Client: client, Provider: provider, Catalog: &catalog,
		Name: "ovirt", Dir: w.Dir, Types: map[string]bool{name: true}, Notef: t.Logf,
		Adoptions: map[string]generic.Adoption{name: {
			Noun: "cpu_profile", File: "other",
			References: map[string][]generic.Reference{"cluster_id": {{Type: "ovirt_cluster", Attribute: "id"}}},
		}},
	}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	expectSettings(t, w.ReadFile("other.tf"), `"ovirt_cpu_profile" "default"`,
		"cluster_id = data.ovirt_cluster.default.id")
}
