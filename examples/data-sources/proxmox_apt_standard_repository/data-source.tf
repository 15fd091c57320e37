data "proxmox_apt_standard_repository" "free" {
  node   = "pve"
  handle = "no-subscription"
}
