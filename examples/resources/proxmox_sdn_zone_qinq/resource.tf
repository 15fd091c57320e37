resource "proxmox_sdn_zone_qinq" "tenant" {
  id                    = "tenant"
  bridge                = "vmbr0"
  service_vlan          = 200
  service_vlan_protocol = "802.1ad"
  mtu                   = 1496
}
