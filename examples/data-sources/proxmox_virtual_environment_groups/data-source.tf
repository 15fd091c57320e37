data "proxmox_virtual_environment_groups" "all" {}
