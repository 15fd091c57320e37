data "proxmox_snapshots" "web" {
  vm_id      = 100
  name_regex = "^auto_"
}

output "newest_snapshot" {
  value = try(data.proxmox_snapshots.web.names[0], null)
}
