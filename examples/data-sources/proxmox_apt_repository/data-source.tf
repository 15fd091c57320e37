data "proxmox_apt_repository" "first" {
  node      = "pve"
  file_path = "/etc/apt/sources.list.d/pve-enterprise.sources"
  index     = 0
}
