resource "proxmox_virtual_environment_vm" "web" {
  node_name = "pve"
  name      = "web"

  disk {
    interface    = "scsi0"
    datastore_id = "local-lvm"
    size         = 20
  }
}

resource "proxmox_snapshot" "installed" {
  vm_id       = proxmox_virtual_environment_vm.web.id
  name        = "installed"
  description = "Freshly installed"
}
