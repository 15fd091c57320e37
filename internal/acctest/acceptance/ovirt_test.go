package acceptance

import (
	"github.com/virtform/virtform/internal/ovirt/vm"
	"github.com/virtform/virtform/internal/transport/wire"
)

const ovirtVM = "ovirt_vm.test"

// The operations that the scenarios send as an administrator.
const (
	getVM             = "GET /vms/{vm_id}"
	updateVM          = "PUT /vms/{vm_id}"
	stopVM            = "POST /vms/{vm_id}/stop"
	listVMPermissions = "GET /vms/{vm_id}/permissions"
	getDisk           = "GET /disks/{disk_id}"
	getTemplate       = "GET /templates/{template_id}"
	getRole           = "GET /roles/{role_id}"
	listPermits       = "GET /roles/{role_id}/permits"
)

// call returns a request about the object that a resource manages.
func call(operation, address string) request {
	return request{operation: operation, args: []string{"${" + address + ":id}"}}
}

const ovirtInventory = `
data "ovirt_cluster" "test" { name = var.cluster }
data "ovirt_storage_domain" "test" { name = var.storage_domain }
data "ovirt_vnic_profile" "test" { name = var.vnic_profile }
data "ovirt_storage_domain" "current" { name = var.moved_disk ? var.second_storage_domain : var.storage_domain }
`

var ovirtScenarios = []scenario{{
	name: "vm",
	variables: variables{
		"description": "made by a test", "size": "1GiB", "cores": 1, "extra_devices": false,
		"power_state": "running", "restart": "when_required", "moved_disk": false, "on_host": "",
	},
	steps: []step{{
		name: "create",
		add: ovirtInventory + `
data "ovirt_host" "test" {
  count = var.on_host == "" ? 0 : 1
  name  = var.on_host == "first" ? var.host : var.second_host
}
locals {
  nic  = { vnic_profile_id = data.ovirt_vnic_profile.test.id }
  data = { size = "1GiB", storage_domain_id = data.ovirt_storage_domain.test.id, delete_on_remove = true }
}
resource "ovirt_vm" "test" {
  name             = var.name
  description      = var.description
  cluster_id       = data.ovirt_cluster.test.id
  host_id          = one(data.ovirt_host.test[*].id)
  memory           = "1GiB"
  cpu_cores        = var.cores
  power_state      = var.power_state
  restart          = var.restart
  shutdown_timeout = var.shutdown_timeout
  force_stop       = true

  disks = merge(
    { root = { bootable = true, size = var.size, storage_domain_id = data.ovirt_storage_domain.current.id } },
    var.extra_devices ? { data = local.data } : {},
  )
  nics = merge({ nic1 = local.nic }, var.extra_devices ? { nic2 = local.nic } : {})
}`,
		engine: []expectation{call(getVM, ovirtVM).has(fields{"name": "${name}", "status": "up"})},
	}, {
		name: "edit and grow a disk, live",
		set:  variables{"description": "updated by a test", "size": "2GiB"},
		engine: []expectation{call(getVM, ovirtVM).has(fields{
			"description": "${description}", "disk_attachments": `"provisioned_size":"?2147483648`,
		})},
		state: fields{ovirtVM + ":restart_count": "0"},
	}, {
		name: "add a disk and a NIC, live",
		set:  variables{"extra_devices": true},
		engine: []expectation{call(getVM, ovirtVM).has(fields{
			"disk_attachments": "${" + ovirtVM + ":disks.data.id}", "nics": `"name":"nic2"`,
		})},
		state: fields{ovirtVM + ":restart_count": "0", ovirtVM + ":disks.data.id": ".+"},
	}, {
		name:     "edit with a restart",
		set:      variables{"cores": 2},
		restarts: true,
		engine:   []expectation{call(getVM, ovirtVM).has(fields{"cpu.topology.cores": "2", "status": "up"})},
		state:    fields{ovirtVM + ":restart_count": "1"},
	}, {
		name:   "edit for the next boot",
		set:    variables{"cores": 1, "restart": "never"},
		engine: []expectation{call(getVM, ovirtVM).has(fields{"next_run_configuration_exists": "true"})},
		state:  fields{ovirtVM + ":restart_count": "1", ovirtVM + ":pending_changes": ".*cpu_cores.*"},
	}, {
		name: "repair drift",
		outside: []request{
			call(stopVM, ovirtVM), call(updateVM, ovirtVM).with(wire.Object{"description": "changed by hand"}),
		},
		engine: []expectation{call(getVM, ovirtVM).has(fields{"description": "${description}", "status": "up"})},
	}, {
		name: "import",
		imports: &importCheck{
			address: ovirtVM, id: "${" + ovirtVM + ":id}" + vm.WholeSuffix,
			attributes: []string{"name", "description", "cpu_cores", "disks.#", "nics.nic2.mac"},
		},
	}, {
		name:   "adopt",
		adopts: true,
	}, {
		name:   "keep on a host",
		needs:  []requirement{administrator, setting("HOST"), setting("SECOND_HOST")},
		set:    variables{"on_host": "first", "description": "on the first host"},
		engine: []expectation{call(getVM, ovirtVM).has(fields{"host.id": "${data.ovirt_host.test[0]:id}"})},
	}, {
		name:   "migrate, live",
		needs:  []requirement{administrator, setting("HOST"), setting("SECOND_HOST")},
		set:    variables{"on_host": "second"},
		engine: []expectation{call(getVM, ovirtVM).has(fields{"host.id": "${data.ovirt_host.test[0]:id}"})},
	}, {
		name:  "move a disk, live",
		needs: []requirement{setting("SECOND_STORAGE_DOMAIN")},
		set:   variables{"moved_disk": true},
		engine: []expectation{
			call(getVM, ovirtVM).has(fields{"disk_attachments": "${data.ovirt_storage_domain.current:id}"}),
		},
	}, {
		name:   "stop",
		set:    variables{"power_state": "stopped", "on_host": ""},
		engine: []expectation{call(getVM, ovirtVM).has(fields{"status": "down"})},
	}, {
		name:   "remove a disk and a NIC",
		set:    variables{"extra_devices": false},
		engine: []expectation{call(getVM, ovirtVM).has(fields{"nics": "nic1"})},
		state:  fields{ovirtVM + ":disks.#": "1", ovirtVM + ":nics.#": "1"},
	}},
}, {
	name:      "template",
	needs:     []requirement{administrator},
	variables: variables{"moved_disk": false, "hostname": "first"},
	steps: []step{{
		name: "upload an image, and make a template",
		add: ovirtInventory + `
resource "ovirt_disk_from_image" "test" {
  alias             = var.name
  storage_domain_id = data.ovirt_storage_domain.test.id
  format            = "cow"
  source_file       = var.image_path
}
resource "ovirt_vm" "source" {
  name       = "${var.name}-source"
  cluster_id = data.ovirt_cluster.test.id
  memory     = "1GiB"
  disks      = { root = { bootable = true, disk_id = ovirt_disk_from_image.test.id } }
  nics       = { nic1 = { vnic_profile_id = data.ovirt_vnic_profile.test.id } }
}
resource "ovirt_template" "test" {
  name  = var.name
  vm_id = ovirt_vm.source.id
}`,
		engine: []expectation{
			call(getDisk, "ovirt_disk_from_image.test").has(fields{"status": "ok"}),
			call(getTemplate, "ovirt_template.test").has(fields{"status": "ok"}),
		},
	}, {
		name: "thin clone",
		add: `
resource "ovirt_vm" "thin" {
  name        = "${var.name}-thin"
  cluster_id  = data.ovirt_cluster.test.id
  template_id = ovirt_template.test.id
}`,
		engine: []expectation{call(getVM, "ovirt_vm.thin").has(fields{"template.id": "${ovirt_template.test:id}"})},
	}, {
		name: "full clone with cloud-init",
		add: `
resource "ovirt_vm" "test" {
  name             = "${var.name}-full"
  cluster_id       = data.ovirt_cluster.test.id
  template_id      = ovirt_template.test.id
  clone            = true
  power_state      = "running"
  restart          = "never"
  wait_for_ip      = var.image != ""
  shutdown_timeout = var.shutdown_timeout

  initialization_hostname      = var.hostname
  initialization_custom_script = "packages: [qemu-guest-agent]\nruncmd: [systemctl start qemu-guest-agent]\n"
}`,
		engine: []expectation{call(getVM, ovirtVM).has(fields{"initialization.host_name": "first", "status": "up"})},
	}, {
		name:  "the guest reports an address",
		needs: []requirement{setting("IMAGE")},
		state: fields{ovirtVM + ":ip_address": ".+"},
	}, {
		name:  "a listing reports the address",
		needs: []requirement{setting("IMAGE")},
		add: `
data "ovirt_vms" "test" {
  name_pattern   = "${var.name}*"
  status         = "up"
  with_addresses = true
}
resource "terraform_data" "listed" { input = data.ovirt_vms.test.vms[0].name }`,
		state: fields{"data.ovirt_vms.test:vms.0.ip_address": ".+"},
	}, {
		name:    "import a template by name",
		imports: &importCheck{address: "ovirt_template.test", id: "${name}", attributes: []string{"id", "name"}},
	}, {
		name:   "edit cloud-init",
		set:    variables{"hostname": "second"},
		engine: []expectation{call(getVM, ovirtVM).has(fields{"initialization.host_name": "second"})},
	}},
}, {
	name:      "standalone disk",
	variables: variables{"size": "1GiB", "attached": true, "moved_disk": false},
	steps: []step{{
		name: "create and attach",
		add: ovirtInventory + `
resource "ovirt_disk" "test" {
  alias             = var.name
  storage_domain_id = data.ovirt_storage_domain.current.id
  format            = "cow"
  size              = var.size
}
resource "ovirt_vm" "test" {
  count      = var.attached ? 1 : 0
  name       = var.name
  cluster_id = data.ovirt_cluster.test.id
  disks      = { data = { disk_id = ovirt_disk.test.id } }
}`,
		engine: []expectation{call(getVM, ovirtVM+"[0]").has(fields{"disk_attachments": "${ovirt_disk.test:id}"})},
	}, {
		name:   "grow",
		set:    variables{"size": "2GiB"},
		engine: []expectation{call(getDisk, "ovirt_disk.test").has(fields{"provisioned_size": "2147483648"})},
	}, {
		name:    "outlive the VM",
		set:     variables{"attached": false},
		deletes: []string{ovirtVM + "[0]"},
		engine:  []expectation{call(getDisk, "ovirt_disk.test").has(fields{"status": "ok"})},
	}, {
		name:  "move to another storage",
		needs: []requirement{setting("SECOND_STORAGE_DOMAIN")},
		set:   variables{"moved_disk": true},
		engine: []expectation{
			call(getDisk, "ovirt_disk.test").
				has(fields{"storage_domains": "${data.ovirt_storage_domain.current:id}"}),
		},
	}},
}, {
	name:      "access",
	needs:     []requirement{administrator},
	variables: variables{"permits": []string{"login"}},
	steps: []step{{
		name: "role",
		add: `
resource "ovirt_role" "test" {
  name    = var.name
  permits = var.permits
}`,
		engine: []expectation{call(getRole, "ovirt_role.test").has(fields{"name": "${name}"})},
	}, {
		name:   "edit the role",
		set:    variables{"permits": []string{"login", "run_vm"}},
		engine: []expectation{call(listPermits, "ovirt_role.test").has(fields{"permit": "run_vm"})},
	}, {
		name:  "permission on a VM",
		needs: []requirement{setting("USER")},
		add: `
data "ovirt_cluster" "test" { name = var.cluster }
data "ovirt_user" "test" { user_name = var.user }
resource "ovirt_vm" "test" {
  name       = var.name
  cluster_id = data.ovirt_cluster.test.id
}
resource "ovirt_permission" "test" {
  vm_id   = ovirt_vm.test.id
  role_id = ovirt_role.test.id
  user_id = data.ovirt_user.test.id
}`,
		engine: []expectation{call(listVMPermissions, ovirtVM).has(fields{"permission": "${ovirt_role.test:id}"})},
	}},
}}
