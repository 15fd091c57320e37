package acceptance

import (
	"context"
	"fmt"
	"slices"
)

// rawVolumeSnapshots requires a storage that takes snapshots of a disk in its default format.
func rawVolumeSnapshots(ctx context.Context, target *target) (string, error) {
	status, err := target.send(ctx, request{
		operation: "GET /nodes/{node}/storage/{storage}/status",
		args:      []string{fmt.Sprint(target.variables["node"]), fmt.Sprint(target.variables["datastore"])},
	})
	if !slices.Contains([]string{"lvmthin", "zfspool", "rbd"}, status.String("type")) {
		return settingPrefix + "DATASTORE has no snapshots of raw volumes", err
	}
	return "", err
}

func init() {
	proxmoxScenarios = append(proxmoxScenarios, scenario{
		name:      "rebuild",
		variables: variables{"generation": 0, "cores": 1, "snapshots": 0},
		steps: []step{{
			name: "clone the first of two templates",
			add: `
resource "proxmox_virtual_environment_vm" "image" {
  count     = 2
  node_name = var.node
  name      = "${var.name}-${count.index}"
  template  = true
  started   = false
  on_boot   = false
  disk {
    interface    = "scsi0"
    datastore_id = var.datastore
    size         = count.index + 1
  }
}
resource "proxmox_virtual_environment_vm" "test" {
  node_name                = var.node
  name                     = var.name
  on_boot                  = false
  on_origin_change         = "rebuild"
  rollback_on_failure      = true
  snapshots_before_restart = var.snapshots
  shutdown_timeout         = var.shutdown_timeout
  force_stop               = true
  stop_on_destroy          = true
  clone { vm_id = proxmox_virtual_environment_vm.image[var.generation].vm_id }
  cpu { cores = var.cores }
}`,
			engine: []expectation{vmConfig(pveVM).has(fields{"scsi0": ".*size=1G.*"})},
		}, {
			name:     "rebuild from the second",
			set:      variables{"generation": 1},
			restarts: true,
			engine:   []expectation{vmConfig(pveVM).has(fields{"scsi0": ".*size=2G.*"}), vmStatus(pveVM).has(running)},
		}, {
			name:     "take a snapshot before a restart",
			needs:    []requirement{rawVolumeSnapshots},
			set:      variables{"cores": 2, "snapshots": 1},
			restarts: true,
			engine:   []expectation{guestCall("GET", "qemu", pveVM, "snapshot").has(fields{"data": "virtform_1_"})},
		}},
	})
}
