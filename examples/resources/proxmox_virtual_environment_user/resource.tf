resource "proxmox_virtual_environment_group" "operators" {
  group_id = "operators"
}

resource "proxmox_virtual_environment_user" "alice" {
  user_id = "alice@pve"
  email   = "alice@example.com"
  comment = "On call"
  groups  = [proxmox_virtual_environment_group.operators.id]

  # Kept out of state. Raise the version to send another password.
  password_wo         = "change-me-soon"
  password_wo_version = 1
}
