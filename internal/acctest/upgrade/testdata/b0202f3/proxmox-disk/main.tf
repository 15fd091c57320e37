resource "proxmox_disk" "data" {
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
