resource "proxmox_sdn_zone_vlan" "office" {
  id     = "office"
  bridge = "vmbr0"
  mtu    = 1500
}
