package acceptance

func init() {
	ovirtScenarios = append(ovirtScenarios, scenario{
		name:      "rebuild",
		needs:     []requirement{administrator},
		variables: variables{"moved_disk": false, "generation": 0, "cores": 1, "snapshots": 0},
		steps: []step{{
			name: "clone the first of two templates into an affinity group",
			add: ovirtInventory + `
resource "ovirt_vm" "image" {
  count      = 2
  name       = "${var.name}-${count.index}"
  cluster_id = data.ovirt_cluster.test.id
  memory     = "1GiB"
  disks = {
    root = { bootable = true, size = "${count.index + 1}GiB", storage_domain_id = data.ovirt_storage_domain.test.id }
  }
}
resource "ovirt_template" "image" {
  count = 2
  name  = "${var.name}-${count.index}"
  vm_id = ovirt_vm.image[count.index].id
}
resource "ovirt_affinity_group" "test" {
  name       = var.name
  cluster_id = data.ovirt_cluster.test.id
}
resource "ovirt_vm" "test" {
  name                     = var.name
  cluster_id               = data.ovirt_cluster.test.id
  template_id              = ovirt_template.image[var.generation].id
  on_origin_change         = "rebuild"
  rollback_on_failure      = true
  snapshots_before_restart = var.snapshots
  affinity_group_ids       = [ovirt_affinity_group.test.id]
  cpu_cores                = var.cores
  power_state              = "running"
  shutdown_timeout         = var.shutdown_timeout
  force_stop               = true
  disks                    = { root = { bootable = true }, data = { size = "1GiB" } }
}`,
			state: fields{ovirtVM + ":affinity_group_ids.#": "1"},
		}, {
			name:     "rebuild from the second",
			set:      variables{"generation": 1},
			restarts: true,
			engine: []expectation{call(getVM, ovirtVM).has(fields{
				"status": "up", "disk_attachments": "virtform-boot:${ovirt_template.image[1]:id}",
			})},
			state: fields{ovirtVM + ":disks.root.actual_size": "2147483648", ovirtVM + ":owned_disk_ids.#": "2"},
		}, {
			name:     "take a snapshot in a restart",
			set:      variables{"cores": 2, "snapshots": 1},
			restarts: true,
			engine: []expectation{
				call("GET /vms/{vm_id}/snapshots", ovirtVM).has(fields{"snapshot": "virtform-snapshot-1-"}),
			},
		}},
	})
}
