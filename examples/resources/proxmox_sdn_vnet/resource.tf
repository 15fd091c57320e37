resource "proxmox_sdn_zone_vlan" "office" {
  id     = "office"
  bridge = "vmbr0"
}

resource "proxmox_sdn_vnet" "printers" {
  id    = "printers"
  zone  = proxmox_sdn_zone_vlan.office.id
  tag   = 30
  alias = "Printers and scanners"
}
