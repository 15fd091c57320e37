resource "proxmox_virtual_environment_vm" "db" {
  node_name = "pve"
  vm_id     = 100
  started   = false
}

resource "proxmox_haresource" "db" {
  resource_id = "vm:${proxmox_virtual_environment_vm.db.vm_id}"
  state       = "stopped"
}

resource "proxmox_harule" "db_home" {
  rule      = "db-home"
  type      = "node-affinity"
  resources = [proxmox_haresource.db.id]
  nodes     = { pve = 2, pve2 = 1 }
  strict    = true
}
