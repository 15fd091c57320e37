data "proxmox_acme_accounts" "all" {}

output "account_names" {
  value = data.proxmox_acme_accounts.all.accounts
}
