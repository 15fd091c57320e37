data "proxmox_node_config" "pve" {
  node_name = "pve"
}

output "node_notes" {
  value = data.proxmox_node_config.pve.description
}
