package acceptance

import "github.com/virtform/virtform/internal/transport/wire"

type fields = map[string]string

const (
	pveVM        = "proxmox_virtual_environment_vm.test"
	pveContainer = "proxmox_virtual_environment_container.test"
)

// guestCall is a request below the guest that a resource manages.
func guestCall(method, kind, address, rest string) request {
	return request{
		operation: method + " /nodes/{node}/" + kind + "/{vmid}/" + rest,
		args:      []string{"${" + address + ":node_name}", "${" + address + ":id}"},
	}
}

func (r request) with(body wire.Object) request {
	r.body = body
	return r
}

func (r request) has(want fields) expectation { return expectation{r, want} }

func vmConfig(address string) request { return guestCall("GET", "qemu", address, "config") }

func vmStatus(address string) request { return guestCall("GET", "qemu", address, "status/current") }

func containerConfig() request { return guestCall("GET", "lxc", pveContainer, "config") }

func volumesOf(storageVariable string) request {
	return request{
		operation: "GET /nodes/{node}/storage/{storage}/content",
		args:      []string{"${node}", "${" + storageVariable + "}"},
	}
}

var (
	running = fields{"status": "running"}
	stopped = fields{"status": "stopped"}
)

var proxmoxScenarios = []scenario{{
	name: "vm",
	variables: variables{
		"description": "made by a test", "size": 1, "cores": 1, "memory": 512, "extra_devices": false,
		"started": true, "restart": "when_required", "moved_disk": false, "migrated": false,
	},
	steps: []step{{
		name: "create",
		add: `
resource "proxmox_virtual_environment_vm" "test" {
  node_name        = var.migrated ? var.second_node : var.node
  migrate          = true
  name             = var.name
  description      = var.description
  on_boot          = false
  started          = var.started
  restart          = var.restart
  shutdown_timeout = var.shutdown_timeout
  force_stop       = true
  stop_on_destroy  = true

  cpu { cores = var.cores }
  memory { dedicated = var.memory }
  disk {
    interface    = "scsi0"
    datastore_id = var.moved_disk ? var.second_datastore : var.datastore
    size         = var.size
  }
  dynamic "disk" {
    for_each = var.extra_devices ? ["scsi1"] : []
    content {
      interface        = disk.value
      datastore_id     = var.datastore
      size             = 1
      delete_on_remove = true
    }
  }
  dynamic "network_device" {
    for_each = range(var.extra_devices ? 2 : 1)
    content { bridge = var.bridge }
  }
}`,
		engine: []expectation{vmConfig(pveVM).has(fields{"name": "${name}"}), vmStatus(pveVM).has(running)},
	}, {
		name:   "edit and grow a disk, live",
		set:    variables{"description": "updated by a test", "size": 2},
		engine: []expectation{vmConfig(pveVM).has(fields{"description": "${description}", "scsi0": ".*size=2G.*"})},
		state:  fields{pveVM + ":restart_count": "0"},
	}, {
		name:   "add a disk and a NIC, live",
		set:    variables{"extra_devices": true},
		engine: []expectation{vmConfig(pveVM).has(fields{"scsi1": "${datastore}:.*", "net1": ".*bridge=${bridge}.*"})},
		state:  fields{pveVM + ":restart_count": "0"},
	}, {
		name:     "edit with a restart",
		set:      variables{"memory": 640},
		restarts: true,
		engine:   []expectation{vmStatus(pveVM).has(fields{"status": "running", "maxmem": "671088640"})},
		state:    fields{pveVM + ":restart_count": "1"},
	}, {
		name:   "edit for the next boot",
		set:    variables{"cores": 2, "restart": "never"},
		engine: []expectation{guestCall("GET", "qemu", pveVM, "pending").has(fields{"data": `"cores","pending":"?2`})},
		state:  fields{pveVM + ":restart_count": "1", pveVM + ":pending_changes": ".*cores.*"},
	}, {
		name: "repair drift",
		outside: []request{
			guestCall("PUT", "qemu", pveVM, "config").with(wire.Object{"description": "changed by hand"}),
			guestCall("POST", "qemu", pveVM, "status/stop"),
		},
		engine: []expectation{
			vmConfig(pveVM).has(fields{"description": "${description}"}), vmStatus(pveVM).has(running),
		},
	}, {
		name: "import",
		imports: &importCheck{
			address: pveVM, id: "${node}/${" + pveVM + ":id}",
			attributes: []string{"name", "description", "cpu.0.cores", "disk.0.size", "network_device.1.mac_address"},
		},
	}, {
		name:   "adopt",
		adopts: true,
	}, {
		name:   "migrate, live",
		needs:  []requirement{setting("SECOND_NODE")},
		set:    variables{"migrated": true},
		engine: []expectation{vmStatus(pveVM).has(running)},
		state:  fields{pveVM + ":node_name": "${second_node}"},
	}, {
		name:   "move a disk, live",
		needs:  []requirement{setting("SECOND_DATASTORE")},
		set:    variables{"moved_disk": true},
		engine: []expectation{vmConfig(pveVM).has(fields{"scsi0": "${second_datastore}:.*"})},
	}, {
		name:   "stop",
		set:    variables{"started": false},
		engine: []expectation{vmStatus(pveVM).has(stopped)},
	}, {
		name:   "remove a disk and a NIC",
		set:    variables{"extra_devices": false},
		engine: []expectation{vmConfig(pveVM).has(fields{"scsi1": "null", "net1": "null", "unused0": "null"})},
	}},
}, {
	name:      "template",
	needs:     []requirement{fileContent("import")},
	variables: variables{"user": "first"},
	steps: []step{{
		name:  "download an image",
		needs: []requirement{setting("IMAGE_URL")},
		add: `
resource "proxmox_download_file" "test" {
  node_name    = var.node
  datastore_id = var.file_datastore
  content_type = "import"
  file_name    = "${var.name}-download.qcow2"
  url          = var.image_url
}`,
		engine: []expectation{volumesOf("file_datastore").has(fields{"data": "${name}-download"})},
	}, {
		name: "upload an image, and make a template",
		add: `
resource "proxmox_virtual_environment_file" "test" {
  node_name    = var.node
  datastore_id = var.file_datastore
  content_type = "import"
  overwrite    = false
  source_file {
    path      = var.image_path
    file_name = "${var.name}-upload.${var.image_format}"
  }
}
resource "proxmox_virtual_environment_vm" "template" {
  node_name = var.node
  name      = var.name
  template  = true
  started   = false
  on_boot   = false
  memory { dedicated = 1024 }
  network_device { bridge = var.bridge }
  serial_device {}
  disk {
    interface    = "scsi0"
    datastore_id = var.datastore
    import_from  = proxmox_virtual_environment_file.test.id
  }
}`,
		engine: []expectation{
			volumesOf("file_datastore").has(fields{"data": "${name}-upload"}),
			vmConfig("proxmox_virtual_environment_vm.template").has(fields{"template": "1|true"}),
		},
	}, {
		name: "full clone with a cloud-init drive",
		add: `
resource "proxmox_virtual_environment_vm" "test" {
  node_name       = var.node
  name            = "${var.name}-full"
  on_boot         = false
  stop_on_destroy = true
  clone { vm_id = proxmox_virtual_environment_vm.template.vm_id }
  initialization {
    datastore_id = var.datastore
    user_account { username = var.user }
    ip_config {
      ipv4 { address = "dhcp" }
    }
  }
}`,
		engine: []expectation{
			vmConfig(pveVM).has(fields{"ciuser": "first", "ipconfig0": "ip=dhcp"}), vmStatus(pveVM).has(running),
		},
	}, {
		name:   "edit cloud-init",
		set:    variables{"user": "second"},
		engine: []expectation{vmConfig(pveVM).has(fields{"ciuser": "second"})},
	}, {
		name:  "linked clone",
		needs: []requirement{linkedClones},
		add: `
resource "proxmox_virtual_environment_vm" "linked" {
  node_name = var.node
  name      = "${var.name}-linked"
  on_boot   = false
  started   = false
  clone {
    vm_id = proxmox_virtual_environment_vm.template.vm_id
    full  = false
  }
}`,
		engine: []expectation{vmConfig("proxmox_virtual_environment_vm.linked").has(fields{"name": "${name}-linked"})},
	}, {
		name:  "clone with user data",
		needs: []requirement{fileContent("iso")},
		add: `
resource "proxmox_virtual_environment_vm" "seeded" {
  node_name       = var.node
  name            = "${var.name}-seeded"
  on_boot         = false
  stop_on_destroy = true
  clone { vm_id = proxmox_virtual_environment_vm.template.vm_id }
  agent { enabled = var.image != "" }
  initialization {
    iso_datastore_id = var.file_datastore
    user_data        = "#cloud-config\npackages: [qemu-guest-agent]\nruncmd: [systemctl start qemu-guest-agent]\n"
    ip_config {
      ipv4 { address = "dhcp" }
    }
  }
}`,
		engine: []expectation{volumesOf("file_datastore").has(fields{
			"data": "${proxmox_virtual_environment_vm.seeded:initialization.0.iso_file_id}",
		})},
		state: fields{"proxmox_virtual_environment_vm.seeded:initialization.0.iso_file_id": ".+"},
	}, {
		name:  "the guest reports an address",
		needs: []requirement{fileContent("iso"), setting("IMAGE")},
		state: fields{"proxmox_virtual_environment_vm.seeded:ip_address": ".+"},
	}, {
		name:  "a listing reports the address",
		needs: []requirement{fileContent("iso"), setting("IMAGE")},
		add: `
data "proxmox_virtual_environment_vms" "test" {
  name_pattern   = "${var.name}-see*"
  with_addresses = true
}
resource "terraform_data" "listed" { input = data.proxmox_virtual_environment_vms.test.vms[0].name }`,
		state: fields{"data.proxmox_virtual_environment_vms.test:vms.0.ip_address": ".+"},
	}},
}, {
	name:      "standalone disk",
	variables: variables{"size": 1, "attached": true, "moved_disk": false},
	steps: []step{{
		name: "create and attach",
		add: `
resource "proxmox_disk" "test" {
  node_name    = var.node
  datastore_id = var.moved_disk ? var.second_datastore : var.datastore
  name         = var.name
  size         = var.size
}
resource "proxmox_virtual_environment_vm" "test" {
  count     = var.attached ? 1 : 0
  node_name = var.node
  name      = var.name
  on_boot   = false
  started   = false
  disk {
    interface         = "scsi1"
    datastore_id      = proxmox_disk.test.datastore_id
    path_in_datastore = proxmox_disk.test.path_in_datastore
  }
}`,
		engine: []expectation{vmConfig(pveVM + "[0]").has(fields{"scsi1": ".*${name}.*"})},
	}, {
		name:   "grow",
		set:    variables{"size": 2},
		engine: []expectation{vmConfig(pveVM + "[0]").has(fields{"scsi1": ".*size=2G.*"})},
	}, {
		name:    "outlive the VM",
		set:     variables{"attached": false},
		deletes: []string{pveVM + "[0]"},
		engine:  []expectation{volumesOf("datastore").has(fields{"data": "${name}"})},
	}, {
		name:  "move to another storage",
		needs: []requirement{setting("SECOND_DATASTORE")},
		set:   variables{"moved_disk": true},
		engine: []expectation{
			volumesOf("second_datastore").has(fields{"data": "${proxmox_disk.test:path_in_datastore}"}),
		},
	}},
}, {
	name:      "container",
	needs:     []requirement{setting("CONTAINER_TEMPLATE_URL"), fileContent("vztmpl")},
	variables: variables{"memory": 256, "size": 4, "migrated": false},
	steps: []step{{
		name: "create",
		add: `
resource "proxmox_download_file" "test" {
  node_name    = var.node
  datastore_id = var.file_datastore
  content_type = "vztmpl"
  file_name    = "${var.name}${regex("\\.tar\\.\\w+", var.container_template_url)}"
  url          = var.container_template_url
}
resource "proxmox_virtual_environment_container" "test" {
  node_name     = var.migrated ? var.second_node : var.node
  migrate       = true
  unprivileged  = true
  start_on_boot = false
  force_stop    = true
  operating_system { template_file_id = proxmox_download_file.test.id }
  initialization { hostname = var.name }
  memory { dedicated = var.memory }
  disk {
    datastore_id = var.datastore
    size         = var.size
  }
  network_interface {
    name   = "eth0"
    bridge = var.bridge
  }
}`,
		engine: []expectation{
			containerConfig().has(fields{"hostname": "${name}"}),
			guestCall("GET", "lxc", pveContainer, "status/current").has(running),
		},
	}, {
		name:   "edit and grow, live",
		set:    variables{"memory": 384, "size": 5},
		engine: []expectation{containerConfig().has(fields{"memory": "384", "rootfs": ".*size=5G.*"})},
	}, {
		name:     "migrate",
		needs:    []requirement{setting("SECOND_NODE")},
		set:      variables{"migrated": true},
		restarts: true,
		engine:   []expectation{guestCall("GET", "lxc", pveContainer, "status/current").has(running)},
		state:    fields{pveContainer + ":node_name": "${second_node}"},
	}},
}, {
	name: "access",
	needs: []requirement{
		privileges("/", "User.Modify", "Group.Allocate", "Realm.AllocateUser", "Permissions.Modify", "Pool.Allocate"),
		privileges("/access", "Sys.Modify"),
	},
	variables: variables{"privileges": []string{"VM.Audit"}},
	steps: []step{{
		name: "user, token, role and ACL on a new pool",
		add: `
resource "proxmox_virtual_environment_pool" "test" { pool_id = var.name }
resource "proxmox_virtual_environment_group" "test" { group_id = var.name }
resource "proxmox_virtual_environment_role" "test" {
  role_id    = var.name
  privileges = var.privileges
}
resource "proxmox_virtual_environment_user" "test" {
  user_id = "${var.name}@pve"
  groups  = [proxmox_virtual_environment_group.test.id]
}
resource "proxmox_user_token" "test" {
  user_id    = proxmox_virtual_environment_user.test.id
  token_name = "test"
}
resource "proxmox_acl" "test" {
  path     = "/pool/${proxmox_virtual_environment_pool.test.id}"
  role_id  = proxmox_virtual_environment_role.test.id
  group_id = proxmox_virtual_environment_group.test.id
}`,
		engine: []expectation{
			request{operation: "GET /access/acl"}.has(fields{"data": "/pool/${name}"}),
			request{operation: "GET /access/users/{userid}", args: []string{"${name}@pve"}}.
				has(fields{"groups": "${name}", "tokens": "test"}),
		},
	}, {
		name: "edit the role",
		set:  variables{"privileges": []string{"VM.Audit", "VM.Console"}},
		engine: []expectation{
			request{operation: "GET /access/roles"}.has(fields{"data": `VM.Console[^}]*"roleid":"${name}"`}),
		},
	}},
}, {
	// The cluster's and the nodes' firewalls are not the test's own, and could lock it out.
	name:      "firewall",
	variables: variables{"ports": []string{"22"}},
	steps: []step{{
		name: "options, IP set and rules of a VM",
		add: `
resource "proxmox_virtual_environment_vm" "test" {
  node_name = var.node
  name      = var.name
  on_boot   = false
  started   = false
}
resource "proxmox_virtual_environment_firewall_options" "test" {
  node_name    = var.node
  vm_id        = proxmox_virtual_environment_vm.test.vm_id
  enabled      = true
  input_policy = "REJECT"
}
resource "proxmox_virtual_environment_firewall_ipset" "test" {
  node_name = var.node
  vm_id     = proxmox_virtual_environment_vm.test.vm_id
  name      = "admins"
  cidr { name = "192.0.2.0/24" }
}
resource "proxmox_virtual_environment_firewall_rules" "test" {
  node_name = var.node
  vm_id     = proxmox_virtual_environment_vm.test.vm_id
  dynamic "rule" {
    for_each = var.ports
    content {
      type   = "in"
      action = "ACCEPT"
      source = "+${proxmox_virtual_environment_firewall_ipset.test.name}"
      proto  = "tcp"
      dport  = rule.value
    }
  }
}`,
		engine: []expectation{guestCall("GET", "qemu", pveVM, "firewall/options").has(fields{"policy_in": "REJECT"})},
	}, {
		name: "insert a rule",
		set:  variables{"ports": []string{"443", "22"}},
		engine: []expectation{
			guestCall("GET", "qemu", pveVM, "firewall/rules").has(fields{"data": `"dport":"443".*"dport":"22"`}),
		},
	}},
}}
