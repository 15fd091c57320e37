resource "proxmox_storage_cifs" "office" {
  id       = "office"
  server   = "files.example.com"
  share    = "pve"
  content  = ["backup"]
  username = "pve"

  # Raise the version to send another password.
  password_wo         = "change-me"
  password_wo_version = 1
}
