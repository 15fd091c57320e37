data "proxmox_version" "cluster" {}
