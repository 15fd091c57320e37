data "proxmox_hardware_mapping_pci" "gpu" {
  name = "gpu"
}

output "gpu_nodes" {
  value = data.proxmox_hardware_mapping_pci.gpu.map[*].node
}
