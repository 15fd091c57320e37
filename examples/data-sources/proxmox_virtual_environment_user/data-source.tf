data "proxmox_virtual_environment_user" "root" {
  user_id = "root@pam"
}
