data "proxmox_sdn_fabric_node_ospf" "pve" {
  fabric_id = "spine"
  node_id   = "pve"
}

output "spine_address" {
  value = data.proxmox_sdn_fabric_node_ospf.pve.ip
}
