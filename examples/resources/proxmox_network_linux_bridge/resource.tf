resource "proxmox_network_linux_bridge" "guests" {
  node_name  = "pve"
  name       = "vmbr1"
  ports      = ["eno2"]
  vlan_aware = true
  address    = "198.51.100.2/24"
  address6   = "fd00::2/64"
  comment    = "Guests"
}
