data "proxmox_virtual_environment_pools" "all" {}
