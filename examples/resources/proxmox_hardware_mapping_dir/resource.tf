resource "proxmox_hardware_mapping_dir" "media" {
  name    = "media"
  comment = "Films and music"

  map = [
    { node = "pve", path = "/srv/media" },
    { node = "pve2", path = "/mnt/media" },
  ]
}
