# The id is the plugin's id.
tofu import proxmox_acme_dns_plugin.cloudflare cloudflare
