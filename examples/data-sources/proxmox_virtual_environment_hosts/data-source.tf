data "proxmox_virtual_environment_hosts" "pve" {
  node_name = "pve"
}

output "host_addresses" {
  value = data.proxmox_virtual_environment_hosts.pve.addresses
}
