resource "proxmox_hardware_mapping_usb" "serial" {
  name    = "serial"
  comment = "Console cable"

  map = [{ node = "pve", id = "0403:6001" }]
}
