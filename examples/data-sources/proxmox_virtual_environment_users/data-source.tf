data "proxmox_virtual_environment_users" "all" {}
