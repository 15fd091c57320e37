tofu import proxmox_hagroup.primary primary
