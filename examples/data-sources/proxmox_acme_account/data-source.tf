data "proxmox_acme_account" "staging" {
  name = "staging"
}

output "account_status" {
  value = data.proxmox_acme_account.staging.account.status
}
