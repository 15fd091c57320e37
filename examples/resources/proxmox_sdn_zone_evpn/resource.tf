resource "proxmox_sdn_controller_evpn" "bgp" {
  id    = "bgp"
  asn   = 65000
  peers = ["192.0.2.10", "192.0.2.11"]
}

resource "proxmox_sdn_zone_evpn" "routed" {
  id                = "routed"
  controller        = proxmox_sdn_controller_evpn.bgp.id
  vrf_vxlan         = 4000
  exit_nodes        = ["pve"]
  advertise_subnets = true
  mtu               = 1450
}
