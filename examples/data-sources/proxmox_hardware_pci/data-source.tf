data "proxmox_hardware_pci" "graphics" {
  node_name = "pve"
  filters   = { class = "03" }
}

output "graphics_cards" {
  value = data.proxmox_hardware_pci.graphics.devices[*].id
}
