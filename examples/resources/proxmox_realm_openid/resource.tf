resource "proxmox_realm_openid" "sso" {
  realm          = "sso"
  issuer_url     = "https://id.example.com"
  client_id      = "proxmox"
  username_claim = "email"
  autocreate     = true
  comment        = "Single sign-on"

  client_key_wo         = "change-me-soon"
  client_key_wo_version = 1
}
