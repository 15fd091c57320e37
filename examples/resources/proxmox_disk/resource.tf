resource "proxmox_disk" "database" {
  node_name    = "pve"
  datastore_id = "local-lvm"
  name         = "database"
  size         = 50
}

# Replacing or destroying this VM leaves the disk and its data.
resource "proxmox_virtual_environment_vm" "database" {
  node_name = "pve"
  name      = "database"

  disk {
    interface = "scsi0"
  }

  disk {
    interface         = "scsi1"
    datastore_id      = proxmox_disk.database.datastore_id
    path_in_datastore = proxmox_disk.database.path_in_datastore
  }
}
