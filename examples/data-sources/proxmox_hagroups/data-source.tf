data "proxmox_hagroups" "all" {}
