# The id is <node>,<handle>.
tofu import proxmox_apt_standard_repository.free pve,no-subscription
