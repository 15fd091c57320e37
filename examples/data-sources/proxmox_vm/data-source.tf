data "proxmox_vm" "gateway" {
  node_name = "pve"
  id        = 100
}
