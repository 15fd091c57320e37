data "proxmox_apt_standard_repository" "enterprise" {
  node   = "pve"
  handle = "enterprise"
}

# Without a subscription, this repository makes every update fail.
resource "proxmox_apt_repository" "enterprise" {
  node      = "pve"
  file_path = data.proxmox_apt_standard_repository.enterprise.file_path
  index     = data.proxmox_apt_standard_repository.enterprise.index
  enabled   = false
}
