resource "proxmox_sdn_controller_evpn" "core" {
  id    = "core"
  asn   = 65000
  peers = ["192.0.2.10", "192.0.2.11"]
}
