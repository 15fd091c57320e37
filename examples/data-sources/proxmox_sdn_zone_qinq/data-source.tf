data "proxmox_sdn_zone_qinq" "tenant" {
  id = "tenant"
}
