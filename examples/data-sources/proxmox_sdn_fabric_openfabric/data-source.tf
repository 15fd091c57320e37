data "proxmox_sdn_fabric_openfabric" "mesh" {
  id = "mesh"
}

output "mesh_prefix" {
  value = data.proxmox_sdn_fabric_openfabric.mesh.ip_prefix
}
