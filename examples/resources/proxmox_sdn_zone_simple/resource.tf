resource "proxmox_sdn_zone_simple" "lab" {
  id    = "lab"
  nodes = ["pve", "pve2"]
  mtu   = 1500
  ipam  = "pve"
  dhcp  = "dnsmasq"
}
