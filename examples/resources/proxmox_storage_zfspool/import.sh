# The id is the storage's id.
tofu import proxmox_storage_zfspool.tank tank
