data "proxmox_virtual_environment_pool" "web" {
  pool_id = "web"
}
