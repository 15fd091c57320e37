resource "proxmox_sdn_fabric_openfabric" "mesh" {
  id        = "mesh"
  ip_prefix = "10.255.0.0/24"
}

resource "proxmox_sdn_fabric_node_openfabric" "pve" {
  fabric_id       = proxmox_sdn_fabric_openfabric.mesh.id
  node_id         = "pve"
  ip              = "10.255.0.1"
  interface_names = ["eno2", "eno3"]
}
