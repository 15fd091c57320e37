data "proxmox_virtual_environment_container" "wiki" {
  node_name = "pve"
  vm_id     = 200
}
