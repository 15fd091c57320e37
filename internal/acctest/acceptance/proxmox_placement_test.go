package acceptance

import "github.com/virtform/virtform/internal/transport/wire"

func init() { proxmoxScenarios = append(proxmoxScenarios, placementScenario) }

const pveCopy = "proxmox_virtual_environment_vm.copy"

var placementScenario = scenario{
	name:      "node set",
	needs:     []requirement{setting("SECOND_NODE")},
	variables: variables{"nodes": "first", "description": "restored"},
	cleanUp:   deleteBackups,
	steps: []step{{
		name: "create with two CD drives",
		add: `
resource "proxmox_virtual_environment_vm" "test" {
  node_names      = { first = [var.node], both = [var.node, var.second_node], second = [var.second_node] }[var.nodes]
  name            = var.name
  on_boot         = false
  stop_on_destroy = true

  disk {
    interface    = "scsi0"
    datastore_id = var.datastore
    size         = 1
  }
  dynamic "cdrom" {
    for_each = ["ide0", "ide1"]
    content {
      interface = cdrom.value
      file_id   = "none"
    }
  }
}`,
		engine: []expectation{vmConfig(pveVM).has(fields{"ide0": "none,media=cdrom", "ide1": "none,media=cdrom"})},
		state:  fields{pveVM + ":node_name": "${node}"},
	}, {
		name:  "restore a backup as a copy",
		needs: []requirement{fileContent("backup")},
		outside: []request{{
			operation: "POST /nodes/{node}/vzdump",
			args:      []string{"${node}"},
			body: wire.Object{
				"vmid": "${" + pveVM + ":id}", "storage": "${file_datastore}", "mode": "snapshot", "remove": false,
				"notes-template": "${name}",
			},
		}},
		add: `
data "proxmox_backups" "test" { vm_id = proxmox_virtual_environment_vm.test.vm_id }

resource "proxmox_virtual_environment_vm" "copy" {
  node_name   = var.node
  name        = "${var.name}-copy"
  description = var.description
  on_boot     = false
  started     = false
  restore { backup_file_id = try(data.proxmox_backups.test.ids[0], "gone:backup/gone") }
  lifecycle { ignore_changes = [restore] }
}`,
		engine: []expectation{vmConfig(pveCopy).has(fields{"name": "${name}-copy", "scsi0": "${datastore}:.*"})},
	}, {
		name:   "outlive the backup",
		set:    variables{"description": "edited"},
		engine: []expectation{vmConfig(pveCopy).has(fields{"description": "edited"})},
		needs:  []requirement{fileContent("backup")},
		outside: []request{{
			operation: "DELETE /nodes/{node}/storage/{storage}/content/{volume}",
			args:      []string{"${node}", "${file_datastore}", "${" + pveCopy + ":restore.0.backup_file_id}"},
		}},
	}, {
		name:  "add a node",
		set:   variables{"nodes": "both"},
		state: fields{pveVM + ":node_name": "${node}"},
	}, {
		name:   "evacuate, live",
		set:    variables{"nodes": "second"},
		engine: []expectation{vmStatus(pveVM).has(running)},
		state:  fields{pveVM + ":node_name": "${second_node}", pveVM + ":restart_count": "0"},
	}},
}
