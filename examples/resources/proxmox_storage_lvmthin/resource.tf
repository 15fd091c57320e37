resource "proxmox_storage_lvmthin" "fast" {
  id           = "fast"
  volume_group = "nvme"
  thin_pool    = "guests"
  content      = ["images", "rootdir"]
}
