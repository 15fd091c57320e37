data "proxmox_virtual_environment_time" "pve" {
  node_name = "pve"
}

output "time_zone" {
  value = data.proxmox_virtual_environment_time.pve.time_zone
}
