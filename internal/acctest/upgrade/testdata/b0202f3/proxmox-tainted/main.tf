resource "proxmox_virtual_environment_vm" "web" {
  node_name   = "pve"
  vm_id       = 100
  name        = "web"
  description = "before"
  disk {
    interface = "scsi0"
    size      = 4
  }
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
