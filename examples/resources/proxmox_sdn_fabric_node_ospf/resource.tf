resource "proxmox_sdn_fabric_ospf" "spine" {
  id        = "spine"
  area      = "0"
  ip_prefix = "10.254.0.0/24"
}

resource "proxmox_sdn_fabric_node_ospf" "pve" {
  fabric_id       = proxmox_sdn_fabric_ospf.spine.id
  node_id         = "pve"
  ip              = "10.254.0.1"
  interface_names = ["eno2", "eno3"]
}
