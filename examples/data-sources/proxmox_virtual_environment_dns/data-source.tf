data "proxmox_virtual_environment_dns" "pve" {
  node_name = "pve"
}

output "name_servers" {
  value = data.proxmox_virtual_environment_dns.pve.servers
}
