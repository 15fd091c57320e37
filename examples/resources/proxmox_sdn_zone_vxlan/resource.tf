resource "proxmox_sdn_zone_vxlan" "overlay" {
  id    = "overlay"
  peers = ["192.0.2.10", "192.0.2.11"]
  mtu   = 1450
}
