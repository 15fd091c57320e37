package acceptance

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/transport/wire"
)

// invokeAction switches the scenario to Terraform, and invokes the step's action.
func (ex *execution) invokeAction(t *testing.T, s step) {
	ex.workspace.UseTerraform()
	ex.config += s.add + "\n"
	ex.configure(t, ex.workspace)
	for _, kind := range []effect.Kind{effect.Rollback, effect.Overwrite, effect.DeleteData} {
		ex.workspace.Announce(effect.Effect{Kind: kind, Possible: true})
	}
	if result := ex.workspace.Apply("-invoke=" + s.invoke); !strings.Contains(result.Output, s.reports) {
		t.Errorf("the action did not report %q:\n%s", s.reports, result.Output)
	}
}

// restartStep restarts the guest at an address by the action of this type.
func restartStep(action, address string, runs expectation) step {
	return step{
		name:    "restart by an action",
		invoke:  "action." + action + ".test",
		reports: "is shutting down",
		add: fmt.Sprintf(`
action %q "test" {
  config {
    vm_id            = %s.id
    operation        = "restart"
    shutdown_timeout = var.shutdown_timeout
    force_stop       = true
  }
}`, action, address),
		engine: []expectation{runs},
	}
}

// deleteBackups deletes the backups whose notes are the scenario's name. A guest's id proves nothing, since an
// earlier guest with that id may have left backups.
func deleteBackups(t *testing.T, ex *execution) error {
	if reason, err := fileContent("backup")(t.Context(), ex.target); reason != "" || err != nil {
		return err
	}
	listing := ex.resolve(volumesOf("file_datastore").with(wire.Object{"content": "backup"}))
	backups, err := ex.send(t, listing)
	for _, backup := range backups.Objects("data") {
		if strings.TrimSpace(backup.String("notes")) == ex.lookUp("name") {
			_, deleteErr := ex.send(t, request{
				operation: "DELETE /nodes/{node}/storage/{storage}/content/{volume}",
				args:      []string{ex.lookUp("node"), ex.lookUp("file_datastore"), backup.String("volid")},
			})
			err = errors.Join(err, deleteErr)
		}
	}
	return err
}

func init() {
	pveSnapshots := guestCall("GET", "qemu", pveVM, "snapshot")
	snapshots := []requirement{rawVolumeSnapshots}
	proxmoxScenarios = append(proxmoxScenarios, scenario{
		name:      "snapshots and actions",
		variables: variables{"description": "first"},
		cleanUp:   deleteBackups,
		steps: []step{{
			name: "create",
			add: `
resource "proxmox_virtual_environment_vm" "test" {
  node_name       = var.node
  name            = var.name
  on_boot         = false
  stop_on_destroy = true
  disk {
    interface    = "scsi0"
    datastore_id = var.datastore
    size         = 1
  }
}`,
		}, {
			name:  "take a snapshot",
			needs: snapshots,
			add: `
resource "proxmox_snapshot" "test" {
  vm_id       = proxmox_virtual_environment_vm.test.vm_id
  name        = "kept"
  description = var.description
}`,
			engine: []expectation{pveSnapshots.has(fields{"data": `"description":"first(\\n)?","name":"kept"`})},
		}, {
			name:   "edit its description",
			needs:  snapshots,
			set:    variables{"description": "second"},
			engine: []expectation{pveSnapshots.has(fields{"data": `"description":"second(\\n)?","name":"kept"`})},
		}, {
			name:   "roll back by an action",
			needs:  snapshots,
			invoke: "action.proxmox_guest_rollback.test",
			add: `
action "proxmox_guest_rollback" "test" {
  config {
    vm_id            = proxmox_virtual_environment_vm.test.vm_id
    snapshot_name    = proxmox_snapshot.test.name
    shutdown_timeout = var.shutdown_timeout
    force_stop       = true
  }
}`,
			engine: []expectation{vmStatus(pveVM).has(running)},
		}, {
			name:   "take a snapshot by an action",
			needs:  snapshots,
			invoke: "action.proxmox_guest_snapshot.test",
			add: `
action "proxmox_guest_snapshot" "test" {
  config { vm_id = proxmox_virtual_environment_vm.test.vm_id }
}`,
			engine: []expectation{pveSnapshots.has(fields{"data": `"name":"auto_`})},
		}, restartStep("proxmox_guest_power", pveVM, vmStatus(pveVM).has(running)), {
			name:   "back up by an action",
			needs:  []requirement{fileContent("backup")},
			invoke: "action.proxmox_guest_backup.test",
			add: `
action "proxmox_guest_backup" "test" {
  config {
    vm_id        = proxmox_virtual_environment_vm.test.vm_id
    datastore_id = var.file_datastore
    notes        = var.name
  }
}`,
			engine: []expectation{volumesOf("file_datastore").has(fields{"data": `"notes":"${name}`})},
		}},
	})

	ovirtScenarios = append(ovirtScenarios, scenario{
		name:      "actions",
		variables: variables{"moved_disk": false},
		steps: []step{{
			name: "create",
			add: ovirtInventory + `
resource "ovirt_vm" "test" {
  name             = var.name
  cluster_id       = data.ovirt_cluster.test.id
  memory           = "1GiB"
  power_state      = "running"
  shutdown_timeout = var.shutdown_timeout
  force_stop       = true
  disks = {
    root = { bootable = true, size = "1GiB", storage_domain_id = data.ovirt_storage_domain.test.id }
  }
}`,
		}, {
			name:   "take a snapshot",
			invoke: "action.ovirt_vm_snapshot.test",
			add: `
action "ovirt_vm_snapshot" "test" {
  config {
    vm_id       = ovirt_vm.test.id
    description = var.name
  }
}`,
			engine: []expectation{call("GET /vms/{vm_id}/snapshots", ovirtVM).has(fields{"snapshot": "${name}"})},
		}, {
			name:   "roll back",
			invoke: "action.ovirt_vm_rollback.test",
			add: `
action "ovirt_vm_rollback" "test" {
  config {
    vm_id                = ovirt_vm.test.id
    snapshot_description = var.name
    shutdown_timeout     = var.shutdown_timeout
    force_stop           = true
  }
}`,
			engine: []expectation{call(getVM, ovirtVM).has(fields{"status": "up"})},
		}, restartStep("ovirt_vm_power", ovirtVM, call(getVM, ovirtVM).has(fields{"status": "up"}))},
	})
}
