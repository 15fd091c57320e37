resource "proxmox_ceph_pool" "guests" {
  node_name         = "pve"
  name              = "guests"
  size              = 3
  min_size          = 2
  pg_autoscale_mode = "on"
  target_size       = "500G"

  add_storages    = true
  remove_storages = true
}
