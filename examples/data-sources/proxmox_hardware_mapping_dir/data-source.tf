data "proxmox_hardware_mapping_dir" "media" {
  name = "media"
}

output "media_paths" {
  value = { for entry in data.proxmox_hardware_mapping_dir.media.map : entry.node => entry.path }
}
