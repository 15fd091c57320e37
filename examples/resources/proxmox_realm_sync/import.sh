tofu import proxmox_realm_sync.corp corp
