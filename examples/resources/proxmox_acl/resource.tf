resource "proxmox_virtual_environment_group" "operators" {
  group_id = "operators"
}

resource "proxmox_acl" "operators" {
  path      = "/vms"
  role_id   = "PVEVMUser"
  group_id  = proxmox_virtual_environment_group.operators.id
  propagate = true
}
