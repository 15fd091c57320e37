data "proxmox_sdn_fabric_node_openfabric" "pve" {
  fabric_id = "mesh"
  node_id   = "pve"
}

output "mesh_address" {
  value = data.proxmox_sdn_fabric_node_openfabric.pve.ip
}
