resource "proxmox_acme_account" "staging" {
  name      = "staging"
  contact   = "ops@example.com"
  directory = "https://acme-staging-v02.api.letsencrypt.org/directory"
  tos       = "https://letsencrypt.org/documents/LE-SA-v1.5-February-24-2025.pdf"
}

resource "proxmox_acme_dns_plugin" "cloudflare" {
  plugin = "cloudflare"
  api    = "cf"

  data_wo         = { CF_Token = "change-me" }
  data_wo_version = 1
}

resource "proxmox_acme_certificate" "pve" {
  node_name = "pve"
  account   = proxmox_acme_account.staging.name

  domains = [
    { domain = "pve.lab.example.com", plugin = proxmox_acme_dns_plugin.cloudflare.plugin },
    { domain = "pve.example.com" },
  ]
}
