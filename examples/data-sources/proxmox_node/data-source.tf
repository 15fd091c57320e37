data "proxmox_node" "pve" {
  node_name = "pve"
}
