tofu import proxmox_haresource.db vm:100
