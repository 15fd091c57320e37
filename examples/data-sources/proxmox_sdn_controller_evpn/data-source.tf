data "proxmox_sdn_controller_evpn" "core" {
  id = "core"
}

output "evpn_asn" {
  value = data.proxmox_sdn_controller_evpn.core.asn
}
