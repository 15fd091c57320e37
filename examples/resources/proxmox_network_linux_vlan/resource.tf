resource "proxmox_network_linux_vlan" "storage" {
  node_name = "pve"
  name      = "eno2.30"
  address   = "203.0.113.2/24"
  comment   = "Storage"
}
