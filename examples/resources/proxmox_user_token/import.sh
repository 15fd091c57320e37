tofu import proxmox_user_token.deploy 'ci@pve!deploy'
