data "proxmox_sdn_vnet" "printers" {
  id = "printers"
}
