data "proxmox_acme_plugin" "cloudflare" {
  plugin = "cloudflare"
}

output "dns_provider" {
  value = data.proxmox_acme_plugin.cloudflare.api
}
