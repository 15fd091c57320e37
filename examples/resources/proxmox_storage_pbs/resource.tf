resource "proxmox_storage_pbs" "offsite" {
  id        = "offsite"
  server    = "backup.example.com"
  datastore = "pve"
  username  = "pve@pbs"

  password_wo         = "change-me"
  password_wo_version = 1

  # Save generated_encryption_key somewhere else as well.
  generate_encryption_key = true

  backups {
    keep_all = true
  }
}
