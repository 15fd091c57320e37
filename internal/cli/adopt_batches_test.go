package cli

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

const pveVM = "proxmox_virtual_environment_vm"

func TestAdoptInBatches(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t, server.Options{VMs: 4})
	e.Send(http.MethodPost, "/pools", wire.Object{"poolid": "lab"})
	e.Send(http.MethodPut, "/pools/lab", wire.Object{"vms": "101"})
	w := e.Workspace()
	adoptInto(w, "--types", "pool,guests", "--name", "vm-100", "--exclude", "*-theirs")
	expectOnlyImports(w, e, 2)

	// The user renames the pool, and moves the VM into a module without its mark.
	removeFile(w, "imports.tf")
	removeMarks(w)
	editFile(w, "pools.tf", `" "lab"`, `" "main"`)
	w.WriteFile("first/main.tf", w.ReadFile("versions.tf")+acctest.Edit(t, w.ReadFile("guests.tf"), "= 100", "= 99 + 1"))
	w.WriteFile("guests.tf", `module "first" { source = "./first" }
moved {
  from = `+pveVM+`.vm_100
  to   = module.first.`+pveVM+`.vm_100
}
moved {
  from = proxmox_virtual_environment_pool.lab
  to   = proxmox_virtual_environment_pool.main
}
#   mine,  without a line break`)
	w.Run("get")
	mine, before := w.ReadFile("guests.tf"), configurationOf(w)
	listed := adoptInto(w, "--dry-run", "--exclude", "103")
	expectText(t, listed.stdout, pveVM+".vm_101", "pve/102")
	if strings.Count(listed.stdout, "\n") != 2 || configurationOf(w) != before {
		t.Errorf("the dry run wrote files, or listed:\n%s", listed.stdout)
	}
	expectText(t, adoptInto(w, "--name", "vm-10[01]", "--force").stdout, "Wrote 1 resources", "1 more were there")
	if !strings.HasPrefix(w.ReadFile("guests.tf"), mine) {
		t.Errorf("the user's text has changed:\n%s", w.ReadFile("guests.tf"))
	}
	expectText(t, w.ReadFile("guests.tf"), "proxmox_virtual_environment_pool.main.pool_id")
	expectOnlyImports(w, e, 1)

	// A VM that has moved is the same VM. --force takes the engine's values, unless that loses a setting.
	e.Must(e.MoveGuest(101, "pve2"))
	e.Send(http.MethodPost, "/nodes/pve2/qemu/101/config", wire.Object{"description": "by hand"})
	expectNothingToAdd(w, "--name", "vm-101")
	adoptInto(w, "--name", "vm-101", "--force")
	expectText(t, w.ReadFile("guests.tf"), mine, `"by hand"`, `"pve2"`)
	w.Apply()
	editFile(w, "guests.tf", "  pool_id", "  restart = \"never\"\n  pool_id")
	expectText(t, adoptInto(w, "--name", "vm-101", "--force").stderr, "is not rewritten")

	// A block that is gone comes back at its address if it is chosen. Otherwise the run warns of the destroy.
	w.WriteFile("guests.tf", mine)
	removeFile(w, "imports.tf")
	expectText(t, adoptInto(w, "--name", "vm-102").stderr, "will destroy "+pveVM+".vm_101")
	got := adoptInto(w)
	if strings.Contains(got.stderr, "destroy") {
		t.Error(got.stderr)
	}
	expectText(t, got.stderr, pveVM+".vm_101 is written again")
	expectOnlyImports(w, e, 2)
}

func TestAdoptWithForceLosesNoEdit(t *testing.T) {
	t.Parallel()
	w := pvetest.New(t, server.Options{VMs: 1}).Workspace()
	adoptInto(w, "--name", "vm-100")
	editFile(w, "guests.tf", "  node_name", "  initialization {\n    user_account { password = var.p }\n  }\n  node_name")
	expectText(t, adoptInto(w, "--name", "vm-100", "--force").stderr, "is not rewritten")

	broken := w.ReadFile("guests.tf") + "}"
	w.WriteFile("guests.tf", broken)
	expectText(t, adoptInto(w, "--name", "vm-100", "--force").stderr, "guests.tf.bak")
	if kept := w.ReadFile("guests.tf.bak"); kept != broken {
		t.Errorf("the copy has %q", kept)
	}
}

func TestAdoptWithForcePutsBackNoOrigin(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	e.Send(http.MethodPost, "/vms?clone=true", wire.Object{
		"name": "copy", "cluster": wire.Object{"id": e.IDs.Cluster}, "template": wire.Object{"id": e.IDs.Template},
	})
	w := e.Workspace()
	adoptInto(w, "--name", "copy")
	clone := regexp.MustCompile(`(?m)^ +clone += true\n`).FindString(w.ReadFile("guests.tf"))
	if clone == "" {
		t.Fatalf("the VM was not written as a clone:\n%s", w.ReadFile("guests.tf"))
	}
	editFile(w, "guests.tf", clone, "")
	expectText(t, adoptInto(w, "--name", "copy", "--force").stderr, "is not rewritten")
}

func TestAdoptWithStateInABackend(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath(filepath.Base(acctest.CLI(t))); err != nil {
		t.Skip("adopt looks for the CLI on PATH")
	}
	e := ovirttest.New(t, server.Options{VMs: 2})
	w := e.Workspace()
	w.WriteFile("versions.tf", `terraform {
  backend "local" { path = "elsewhere/state" }
  required_providers {
  }
}
`)
	w.WriteFile("mine.tf", `resource "terraform_data" "mine" {}`)
	w.Provider.Bystanders.Dismiss()
	first := e.List("/vms")[0].String("name")
	adoptInto(w, "--name", first)
	removeFile(w, "mine.tf")
	w.Run("init")
	expectOnlyImports(w, e, 1)

	// Now only the state tells which VM the block stands for.
	removeFile(w, "imports.tf")
	removeMarks(w)
	editFile(w, "guests.tf", `"`+first+`"`, "local.name")
	w.WriteFile("mine.tf", `locals { name = "`+first+`" }`)
	adoptInto(w)
	if count := strings.Count(w.ReadFile("guests.tf"), `data "ovirt_cluster"`); count != 1 {
		t.Errorf("the cluster is looked up %d times", count)
	}
	expectOnlyImports(w, e, 1)

	removeFile(w, ".terraform/terraform.tfstate")
	before := configurationOf(w)
	got := runCommand(t, "dev", w.Provider.Env, "adopt", "ovirt", "--out", w.Dir)
	expectText(t, got.stderr, "only the state tells", "state pull")
	if got.status != exitFailed || configurationOf(w) != before {
		t.Errorf("%+v", got)
	}
}

func TestAnInterruptedAdoptWritesNothing(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t, server.Options{VMs: 2})
	dir := filepath.Join(t.TempDir(), "new")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	e.Inject(server.Rule{Path: "/qemu/101/", Fault: server.Before(interrupt)})
	env := e.Provider().Env
	status := Run(ctx, []string{"adopt", "proxmox", "--out", dir, "--types", "all"}, "dev", io.Discard, io.Discard,
		func(name string) string { return env[name] })
	if _, err := os.Stat(dir); status != exitFailed || err == nil {
		t.Errorf("the status is %d, and looking for the folder gave %v", status, err)
	}
}

func TestAdoptReadsALargeListingInPages(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t, server.Options{VMs: 3})
	w := e.Workspace()
	w.Provider.Bystanders.Dismiss()
	tooLarge := strings.Repeat(" ", transport.DefaultMaxResponseBytes+1)
	e.Inject(server.Rule{Path: "/vms$", Fault: server.Respond(http.StatusOK, "application/json", tooLarge)})
	expectText(t, adoptInto(w).stdout, "Wrote 3 resources")
}
