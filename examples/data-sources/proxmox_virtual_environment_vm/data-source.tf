data "proxmox_virtual_environment_vm" "gateway" {
  node_name = "pve"
  vm_id     = 100
}
