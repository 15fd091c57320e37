package actions

import (
	"fmt"
	"slices"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
)

// groupConfig restarts each of two members by an action when the variable round changes.
const groupConfig = `
variable "round" { default = 0 }
action "%[1]s_power" "restart" {
  count = 2
  config {
    vm_id     = %[2]s.db[count.index].id
    operation = "restart"
  }
}
action "%[1]s_power" "stop" {
  config {
    vm_id     = %[2]s.db[0].id
    operation = "shutdown"
  }
}
resource "terraform_data" "round" {
  count = 2
  input = var.round
  lifecycle {
    action_trigger {
      events  = [after_update]
      actions = [action.%[1]s_power.restart[count.index]]
    }
  }
}
`

func TestActionsTakeAGroupDownOneMemberAtATime(t *testing.T) {
	t.Parallel()
	t.Run("ovirt", func(t *testing.T) {
		t.Parallel()
		testGroup(t, ovirttest.New(t).Workspace(), "ovirt_vm", "ovirt_vm", ovirttest.Inventory+`
resource "ovirt_vm" "db" {
  count         = 2
  name          = "db-${count.index}"
  cluster_id    = data.ovirt_cluster.main.id
  template_id   = data.ovirt_template.debian.id
  power_state   = "running"
  restart_group = "db"
}`)
	})
	t.Run("proxmox", func(t *testing.T) {
		t.Parallel()
		testGroup(t, pvetest.New(t).Workspace(), "proxmox_guest", "proxmox_virtual_environment_vm", `
resource "proxmox_virtual_environment_vm" "db" {
  count         = 2
  node_name     = "pve"
  restart_group = "db"
  agent { enabled = true }
  network_device { bridge = "vmbr0" }
  disk {
    interface    = "scsi0"
    datastore_id = "local-lvm"
  }
}`)
	})
}

func testGroup(t *testing.T, w *acctest.Workspace, prefix, vmType, vms string) {
	t.Helper()
	w.UseTerraform().Configure(vms + fmt.Sprintf(groupConfig, prefix, vmType)).Apply()
	journal := &w.Provider.Simulator.Events
	journal.Reset()
	w.Announce(effect.Effect{Kind: effect.Restart, Possible: true})
	w.Apply("-var=round=1").ExpectWarning("will restart")
	var kinds []server.EventKind
	for _, event := range journal.All() {
		kinds = append(kinds, event.Kind)
	}
	if !slices.Equal(kinds, []server.EventKind{server.Stopped, server.Started, server.Stopped, server.Started}) {
		t.Errorf("the members were not restarted in turn: %v", journal.All())
	}

	w.Announce(effect.Effect{Kind: effect.Stop, Possible: true})
	w.Apply("-invoke=action." + prefix + "_power.stop")
	w.TryApply("-invoke=action."+prefix+"_power.restart[1]").ExpectError("should run", "ignore_restart_group")
}
