data "proxmox_sdn_zones" "simple" {
  type = "simple"
}
