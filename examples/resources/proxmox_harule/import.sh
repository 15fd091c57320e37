tofu import proxmox_harule.db_home db-home
