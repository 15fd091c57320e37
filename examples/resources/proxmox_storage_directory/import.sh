# The id is the storage's id.
tofu import proxmox_storage_directory.backups backups
