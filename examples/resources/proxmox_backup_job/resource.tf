resource "proxmox_backup_job" "nightly" {
  id       = "nightly"
  schedule = "mon..fri 21:00"
  storage  = "local"
  all      = true
  compress = "zstd"
  mailto   = ["ops@example.com"]

  prune_backups = {
    keep-daily  = 7
    keep-weekly = 4
  }

  performance = {
    max_workers = 4
  }
}
