resource "proxmox_acme_dns_plugin" "cloudflare" {
  plugin = "cloudflare"
  api    = "cf"

  data_wo         = { CF_Token = "change-me" }
  data_wo_version = 1
}
