# The id is the account's name.
tofu import proxmox_acme_account.staging staging
