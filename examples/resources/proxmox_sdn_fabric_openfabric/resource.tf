resource "proxmox_sdn_fabric_openfabric" "mesh" {
  id             = "mesh"
  ip_prefix      = "10.255.0.0/24"
  hello_interval = 1
}
