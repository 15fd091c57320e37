data "proxmox_hardware_mappings" "pci" {
  type       = "pci"
  check_node = "pve2"
}

output "mapping_problems" {
  value = data.proxmox_hardware_mappings.pci.checks[*].message
}
