resource "proxmox_virtual_environment_user" "ci" {
  user_id = "ci@pve"
}

resource "proxmox_user_token" "deploy" {
  user_id         = proxmox_virtual_environment_user.ci.id
  token_name      = "deploy"
  comment         = "Used by the pipeline"
  expiration_date = "2040-01-01T00:00:00Z"
}
