resource "proxmox_storage_zfspool" "tank" {
  id             = "tank"
  zfs_pool       = "tank/guests"
  thin_provision = true
  blocksize      = "16k"
}
