data "proxmox_backups" "web" {
  vm_id        = 100
  datastore_id = "local"
}

output "newest_backup" {
  value = try(data.proxmox_backups.web.ids[0], null)
}
