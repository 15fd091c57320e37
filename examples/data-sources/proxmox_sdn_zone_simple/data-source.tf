data "proxmox_sdn_zone_simple" "lab" {
  id = "lab"
}
