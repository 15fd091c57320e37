data "proxmox_virtual_environment_group" "operators" {
  group_id = "operators"
}
