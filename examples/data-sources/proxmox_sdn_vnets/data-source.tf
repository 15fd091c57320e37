data "proxmox_sdn_vnets" "all" {}
