package acceptance

import (
	"testing"

	"github.com/virtform/virtform/internal/effect"
)

// invokeAction switches the scenario to Terraform, and invokes the step's action.
func (ex *execution) invokeAction(t *testing.T, s step) {
	ex.workspace.UseTerraform()
	ex.config += s.add + "\n"
	ex.configure(t, ex.workspace)
	for _, kind := range []effect.Kind{effect.Rollback, effect.Overwrite, effect.DeleteData} {
		ex.workspace.Announce(effect.Effect{Kind: kind, Possible: true})
	}
	ex.workspace.Apply("-invoke=" + s.invoke)
}

func init() {
	pveSnapshots := guestCall("GET", "qemu", pveVM, "snapshot")
	proxmoxScenarios = append(proxmoxScenarios, scenario{
		name:      "snapshots and actions",
		needs:     []requirement{rawVolumeSnapshots},
		variables: variables{"description": "first"},
		steps: []step{{
			name: "take a snapshot",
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
}
resource "proxmox_snapshot" "test" {
  vm_id       = proxmox_virtual_environment_vm.test.vm_id
  name        = "kept"
  description = var.description
}`,
			engine: []expectation{pveSnapshots.has(fields{"data": `"description":"first(\\n)?","name":"kept"`})},
		}, {
			name:   "edit its description",
			set:    variables{"description": "second"},
			engine: []expectation{pveSnapshots.has(fields{"data": `"description":"second(\\n)?","name":"kept"`})},
		}, {
			name:   "roll back by an action",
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
			invoke: "action.proxmox_guest_snapshot.test",
			add: `
action "proxmox_guest_snapshot" "test" {
  config { vm_id = proxmox_virtual_environment_vm.test.vm_id }
}`,
			engine: []expectation{pveSnapshots.has(fields{"data": `"name":"auto_`})},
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
		}},
	})
}
