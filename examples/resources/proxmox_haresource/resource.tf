resource "proxmox_virtual_environment_vm" "db" {
  node_name = "pve"
  vm_id     = 100
  started   = false
}

resource "proxmox_haresource" "db" {
  resource_id = "vm:${proxmox_virtual_environment_vm.db.vm_id}"
  state       = "stopped"
  max_restart = 3
  comment     = "Database"
}
