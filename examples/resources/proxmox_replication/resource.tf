resource "proxmox_storage_zfspool" "tank" {
  id       = "tank"
  zfs_pool = "tank"
}

resource "proxmox_virtual_environment_vm" "db" {
  node_name = "pve"
  vm_id     = 210
  name      = "db"
  started   = false

  disk {
    interface    = "scsi0"
    datastore_id = proxmox_storage_zfspool.tank.id
    size         = 20
  }
}

resource "proxmox_replication" "db" {
  id       = "${proxmox_virtual_environment_vm.db.vm_id}-0"
  type     = "local"
  target   = "pve2"
  schedule = "*/5"
  rate     = 50
}
