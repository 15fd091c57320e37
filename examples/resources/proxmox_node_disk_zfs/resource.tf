resource "proxmox_node_disk_zfs" "tank" {
  node_name   = "pve"
  name        = "tank"
  raidlevel   = "mirror"
  devices     = ["/dev/sdb", "/dev/sdc"]
  add_storage = true

  cleanup_config = true
  cleanup_disks  = true
}
