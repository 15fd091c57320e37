data "proxmox_haresource" "db" {
  resource_id = "vm:100"
}
