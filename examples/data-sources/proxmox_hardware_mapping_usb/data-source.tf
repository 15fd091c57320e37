data "proxmox_hardware_mapping_usb" "serial" {
  name = "serial"
}

output "serial_nodes" {
  value = data.proxmox_hardware_mapping_usb.serial.map[*].node
}
