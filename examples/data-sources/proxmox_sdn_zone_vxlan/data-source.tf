data "proxmox_sdn_zone_vxlan" "overlay" {
  id = "overlay"
}
