data "proxmox_sdn_zone_vlan" "office" {
  id = "office"
}
