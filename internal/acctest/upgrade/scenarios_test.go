package upgrade

import (
	"fmt"
	"net/http"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
)

// scenario makes one fixture. Its guest has the label "web" and the description "before", which
// the test edits.
type scenario struct {
	expectation
	run func(*recording)
}

const (
	proxmoxForeignDisk = "local-lvm:vm-777-foreign"
	templateDisk       = "local-lvm:base-9000-disk-0"
	containerArchive   = "local:vztmpl/debian.tar.zst"
)

// The name of each scenario starts with the name of its engine.
var scenarios = map[string]scenario{
	"ovirt-made": {expectation{Kept: []string{"foreign"}}, func(r *recording) {
		r.apply(ovirtVM(r, `template_id = "00000000-0000-0000-0000-000000000000"`))
	}},
	"ovirt-cloned": {expectation{Kept: []string{"by-hand", "foreign"}}, func(r *recording) {
		config := ovirtVM(r, fromDebian+"\nclone = true\nkeep_unmanaged_devices = true")
		r.apply(config)
		ovirtAttach(r, r.Attr("ovirt_vm.web", "id"), ovirtDisk(r, "by-hand"), false)
		r.apply(config)
	}},
	"ovirt-imported": {expectation{Kept: []string{"foreign", "undeclared"}}, func(r *recording) {
		vm := r.byHand(http.MethodPost, "/vms",
			`{"name": "web", "cluster": {"name": "Default"}, "template": {"name": "Blank"}}`).String("id")
		ovirtAttach(r, vm, ovirtDisk(r, "boot"), true)
		ovirtAttach(r, vm, ovirtDisk(r, "web_data"), false)
		ovirtAttach(r, vm, ovirtDisk(r, "undeclared"), false)
		config := ovirtVM(r, `template_id = "00000000-0000-0000-0000-000000000000"`)
		r.apply(config + acctest.ImportBlock("ovirt_vm.web", vm))
	}},
	"ovirt-tainted": {expectation{Plan: "replace", Kept: []string{"foreign"}}, func(r *recording) {
		r.applyRefusing("/start$", ovirtVM(r, fromDebian))
	}},
	"ovirt-owed-restart": {expectation{Plan: "restart", Kept: []string{"foreign"}}, func(r *recording) {
		config := ovirtVM(r, fromDebian+"\ncpu_cores = 1")
		r.apply(config)
		r.applyRefusing("/(shutdown|reboot)$", acctest.Edit(r.T, config, "cpu_cores = 1", "cpu_cores = 2"))
	}},
	"ovirt-disk": {expectation{}, func(r *recording) {
		r.apply(ovirttest.Inventory + `
resource "ovirt_disk" "data" {
  alias             = "standalone"
  size              = "2GiB"
  format            = "cow"
  storage_domain_id = data.ovirt_storage_domain.data.id
}

resource "ovirt_vm" "web" {
  name        = "web"
  description = "before"
  cluster_id  = data.ovirt_cluster.main.id
  template_id = data.ovirt_template.debian.id
  disks       = { data = { disk_id = ovirt_disk.data.id } }
}
`)
	}},

	"proxmox-made": {expectation{Kept: []string{proxmoxForeignDisk}}, func(r *recording) {
		r.apply(proxmoxVM(r, bootDisk))
	}},
	"proxmox-cloned": {expectation{Kept: []string{templateDisk, proxmoxForeignDisk}}, func(r *recording) {
		r.byHand(http.MethodPost, "/nodes/pve/qemu",
			`{"vmid": 9000, "name": "base", "scsi0": "local-lvm:4", "net0": "virtio,bridge=vmbr0", "cores": 2}`)
		r.byHand(http.MethodPost, "/nodes/pve/qemu/9000/template", `{}`)
		r.apply(proxmoxVM(r, "clone {\nvm_id = 9000\n}"))
	}},
	"proxmox-imported": {expectation{Kept: []string{proxmoxForeignDisk}}, func(r *recording) {
		config := proxmoxVM(r, bootDisk)
		r.byHand(http.MethodPost, "/nodes/pve/qemu", `{"vmid": 100, "name": "web", "cores": 2, "start": 1,
			"scsi0": "local-lvm:4", "scsi1": "local-lvm:2", "scsi2": "`+proxmoxForeignDisk+`",
			"net0": "virtio,bridge=vmbr0"}`)
		r.apply(config + acctest.ImportBlock("proxmox_virtual_environment_vm.web", "pve/100"))
	}},
	"proxmox-tainted": {expectation{Plan: "replace", Kept: []string{proxmoxForeignDisk}}, func(r *recording) {
		r.applyRefusing("/start$", proxmoxVM(r, bootDisk))
	}},
	"proxmox-owed-restart": {expectation{Plan: "restart", Kept: []string{proxmoxForeignDisk}}, func(r *recording) {
		config := proxmoxVM(r, bootDisk+"\ncpu {\ncores = 1\n}")
		r.apply(config)
		r.applyRefusing("/(shutdown|reboot)$", acctest.Edit(r.T, config, "cores = 1", "cores = 2"))
	}},
	"proxmox-nocloud": {expectation{Kept: []string{proxmoxForeignDisk}}, func(r *recording) {
		config := proxmoxVM(r, bootDisk+`
initialization {
  user_data = "#cloud-config\npackages: [nginx]\n"
  dns {
    servers = ["192.0.2.53"]
  }
  ip_config {
    ipv4 {
      address = "192.0.2.10/24"
      gateway = "192.0.2.1"
    }
  }
  user_account {
    username = "debian"
    password = "example-password"
  }
}`)
		// The image's name holds a digest of the MAC address, which a replay could not translate.
		r.apply(acctest.Edit(r.T, config, `bridge = "vmbr0"`, `mac_address = "BC:24:11:00:00:01"`))
	}},
	"proxmox-container": {expectation{Kept: []string{proxmoxForeignDisk, containerArchive}}, func(r *recording) {
		r.apply(container(r))
	}},
	"proxmox-container-owed-restart": {
		expectation{Plan: "restart", Kept: []string{proxmoxForeignDisk, containerArchive}},
		func(r *recording) {
			config := container(r)
			r.apply(config)
			r.applyRefusing("/(shutdown|reboot)$", acctest.Edit(r.T, config, "tty_count = 2", "tty_count = 3"))
		},
	},
	"proxmox-disk": {expectation{}, func(r *recording) {
		r.apply(`resource "proxmox_disk" "data" {
  node_name    = "pve"
  datastore_id = "local-lvm"
  size         = 2
}

resource "proxmox_virtual_environment_vm" "web" {
  node_name   = "pve"
  description = "before"
  disk {
    interface         = "scsi1"
    datastore_id      = proxmox_disk.data.datastore_id
    path_in_datastore = proxmox_disk.data.path_in_datastore
  }
}
`)
	}},
}

const fromDebian = "template_id = data.ovirt_template.debian.id"

// ovirtVM makes a foreign disk, and returns a running VM with that disk and one of its own.
func ovirtVM(r *recording, more string) string {
	return ovirttest.Inventory + fmt.Sprintf(`
resource "ovirt_vm" "web" {
  name        = "web"
  description = "before"
  cluster_id  = data.ovirt_cluster.main.id
  power_state = "running"
  %s
  disks = {
    data    = { size = "1GiB", storage_domain_id = data.ovirt_storage_domain.data.id }
    foreign = { disk_id = %q }
    root    = { bootable = true, size = "10GiB", storage_domain_id = data.ovirt_storage_domain.data.id }
  }
  nics = { nic1 = { vnic_profile_id = data.ovirt_vnic_profile.mgmt.id } }
}
`, more, ovirtDisk(r, "foreign"))
}

func ovirtDisk(r *recording, alias string) string {
	return r.byHand(http.MethodPost, "/disks", fmt.Sprintf(`{"alias": %q, "format": "cow", "provisioned_size": %d,
		"storage_domains": {"storage_domain": [{"name": "data"}]}}`, alias, 1<<30)).String("id")
}

func ovirtAttach(r *recording, vm, disk string, bootable bool) {
	r.byHand(http.MethodPost, "/vms/"+vm+"/diskattachments",
		fmt.Sprintf(`{"disk": {"id": %q}, "interface": "virtio_scsi", "active": true, "bootable": %t}`, disk, bootable))
}

const bootDisk = "disk {\ninterface = \"scsi0\"\nsize = 4\n}"

func makeProxmoxForeignDisk(r *recording) {
	r.byHand(http.MethodPost, "/nodes/pve/storage/local-lvm/content",
		`{"vmid": 777, "filename": "vm-777-foreign", "size": "1G"}`)
}

// proxmoxVM makes a foreign disk, and returns a running VM with that disk and one of its own.
func proxmoxVM(r *recording, more string) string {
	makeProxmoxForeignDisk(r)
	return fmt.Sprintf(`resource "proxmox_virtual_environment_vm" "web" {
  node_name   = "pve"
  vm_id       = 100
  name        = "web"
  description = "before"
  %s
  disk {
    interface = "scsi1"
    size      = 2
  }
  disk {
    interface         = "scsi2"
    datastore_id      = "local-lvm"
    path_in_datastore = "vm-777-foreign"
  }
  network_device {
    bridge = "vmbr0"
  }
}
`, more)
}

// container makes a foreign disk, and returns a running container with that disk and one of its own.
func container(r *recording) string {
	makeProxmoxForeignDisk(r)
	r.byHand(http.MethodPost, "/nodes/pve/storage/local/download-url",
		`{"content": "vztmpl", "filename": "debian.tar.zst", "url": "https://images.example.com/debian.tar.zst"}`)
	return fmt.Sprintf(`resource "proxmox_virtual_environment_container" "web" {
  node_name    = "pve"
  vm_id        = 100
  description  = "before"
  unprivileged = true
  operating_system {
    template_file_id = %q
  }
  initialization {
    hostname = "web"
  }
  console {
    tty_count = 2
  }
  disk {
    datastore_id = "local-lvm"
  }
  mount_point {
    volume = "local-lvm"
    size   = "2G"
    path   = "/srv"
  }
  mount_point {
    volume = %q
    path   = "/foreign"
  }
  network_interface {
    name = "eth0"
  }
}
`, containerArchive, proxmoxForeignDisk)
}
