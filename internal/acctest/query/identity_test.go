package query_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// expectIdentities compares the identities in state, as JSON by the resources' names.
func expectIdentities(w *acctest.Workspace, want map[string]string) {
	w.T.Helper()
	state, err := wire.Decode([]byte(w.ReadFile("terraform.tfstate")))
	if err != nil {
		w.T.Fatal(err)
	}
	got := map[string]string{}
	for _, resource := range state.Objects("resources") {
		text, _ := json.Marshal(resource.Objects("instances")[0].Get("identity"))
		got[resource.String("name")] = string(text)
	}
	for name, identity := range want {
		if got[name] != identity {
			w.T.Errorf("the identity of %s is %s, want %s", name, got[name], identity)
		}
	}
}

const movable = `
resource "proxmox_virtual_environment_vm" "vm" {
  node_name = "pve"
  vm_id     = 100
  name      = "first"
  started   = false
  migrate   = true
}
resource "proxmox_virtual_environment_firewall_alias" "alias" {
  node_name = proxmox_virtual_environment_vm.vm.node_name
  vm_id     = proxmox_virtual_environment_vm.vm.vm_id
  name      = "office"
  cidr      = "192.0.2.0/24"
}
resource "proxmox_disk" "disk" {
  node_name    = "pve"
  datastore_id = "local-lvm"
  name         = "data"
  size         = 1
}
resource "proxmox_virtual_environment_sdn_zone_simple" "zone" { id = "lab" }
`

func TestIdentitiesSurviveChangesAndFailures(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.RootWorkspace().UseTerraform().Configure(movable)
	w.Apply()
	want := map[string]string{
		"vm":    `{"vm_id":100}`,
		"alias": `{"container_id":null,"name":"office","vm_id":100}`,
		"disk":  `{"id":"local-lvm:vm-999999999-data","node_name":"pve"}`,
		"zone":  `{"id":"lab"}`,
	}
	expectIdentities(w, want)

	edited := acctest.Edit(t, movable, "\"pve\"\n  vm_id", "\"pve2\"\n  vm_id", "first", "second", "office", "home",
		"\"pve\"\n  datastore_id", "\"pve2\"\n  datastore_id",
		"proxmox_virtual_environment_sdn_zone_simple", "proxmox_sdn_zone_simple")
	w.WriteFile("moved.tf", `moved {
		from = proxmox_virtual_environment_sdn_zone_simple.zone
		to   = proxmox_sdn_zone_simple.zone
	}`)
	w.Converge(edited).ExpectActions(map[string]string{
		"proxmox_virtual_environment_vm.vm": "update", "proxmox_virtual_environment_firewall_alias.alias": "update",
		"proxmox_disk.disk": "update", "proxmox_sdn_zone_simple.zone": "move",
	})
	want["alias"] = `{"container_id":null,"name":"home","vm_id":100}`
	want["disk"] = `{"id":"local-lvm:vm-999999999-data","node_name":"pve2"}`
	expectIdentities(w, want)

	// A create that fails halfway, and an update that is refused, leave the identities of what exists.
	e.FailTask("qmstart", "no memory")
	e.Inject(server.Rule{
		Method: http.MethodPut, Path: "/aliases/", Fault: server.Respond(http.StatusBadRequest, "application/json", "{}"),
	})
	w.Configure(acctest.Edit(t, edited, "home", "away") + `resource "proxmox_virtual_environment_vm" "broken" {
		node_name = "pve"
		vm_id     = 101
	}`).TryApply().ExpectError("no memory")
	want["broken"] = `{"vm_id":101}`
	expectIdentities(w, want)

	// The guest's node is found at import.
	other := emptyWorkspace(t, w).UseTerraform()
	other.WriteFile("import.tf", `import {
		to       = proxmox_virtual_environment_firewall_alias.alias
		identity = { name = "home", vm_id = 100 }
	}`)
	other.Plan("-generate-config-out=generated.tf").
		ExpectOnly("proxmox_virtual_environment_firewall_alias.alias", "import")
	other.WriteFile("import.tf", acctest.Edit(t, other.ReadFile("import.tf"), "100", "100, container_id = 100"))
	other.TryPlan().ExpectError("exactly the attributes", "{name} or {name, vm_id} or {container_id, name}")

	// OpenTofu opens the state that has identities.
	tofu := emptyWorkspace(t, w).Configure(w.ReadFile("main.tf"))
	tofu.WriteFile("terraform.tfstate", w.ReadFile("terraform.tfstate"))
	tofu.Plan().ExpectActions(map[string]string{
		"proxmox_virtual_environment_vm.broken": "replace", "proxmox_virtual_environment_firewall_alias.alias": "update",
	})
}
