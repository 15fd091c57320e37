data "proxmox_datastores" "for_disks" {
  node_name = "pve"
  filters   = { content_types = ["images"] }
}
