resource "proxmox_virtual_environment_pool" "web" {
  pool_id = "web"
  comment = "Web servers"
}
