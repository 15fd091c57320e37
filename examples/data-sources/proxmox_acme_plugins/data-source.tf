data "proxmox_acme_plugins" "all" {}

output "plugin_ids" {
  value = data.proxmox_acme_plugins.all.plugins[*].plugin
}
