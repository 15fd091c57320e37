data "proxmox_sdn_zone_evpn" "routed" {
  id = "routed"
}
