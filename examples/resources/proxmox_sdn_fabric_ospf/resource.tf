resource "proxmox_sdn_fabric_ospf" "spine" {
  id        = "spine"
  area      = "0"
  ip_prefix = "10.254.0.0/24"
}
