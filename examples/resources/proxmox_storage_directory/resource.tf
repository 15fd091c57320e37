resource "proxmox_storage_directory" "backups" {
  id      = "backups"
  path    = "/srv/backups"
  content = ["backup", "iso"]
  nodes   = ["pve"]
  shared  = false

  backups {
    keep_daily  = 7
    keep_weekly = 4
  }
}
