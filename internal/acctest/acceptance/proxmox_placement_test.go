package acceptance

func init() { proxmoxScenarios = append(proxmoxScenarios, placementScenario) }

var placementScenario = scenario{
	name:      "node set",
	needs:     []requirement{setting("SECOND_NODE")},
	variables: variables{"nodes": "first"},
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
