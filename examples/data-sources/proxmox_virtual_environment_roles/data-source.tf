data "proxmox_virtual_environment_roles" "all" {}
