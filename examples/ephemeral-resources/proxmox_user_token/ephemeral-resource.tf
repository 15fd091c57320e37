ephemeral "proxmox_user_token" "run" {
  user_id = "admin@pve"
}

# Whatever uses this provider acts as that user, with a secret that is stored nowhere.
provider "proxmox" {
  alias     = "admin"
  api_token = ephemeral.proxmox_user_token.run.value
}

resource "proxmox_virtual_environment_pool" "web" {
  provider = proxmox.admin
  pool_id  = "web"
}
