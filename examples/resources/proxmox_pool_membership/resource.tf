resource "proxmox_virtual_environment_pool" "web" {
  pool_id = "web"
}

resource "proxmox_pool_membership" "images" {
  pool_id    = proxmox_virtual_environment_pool.web.id
  storage_id = "local"
}
