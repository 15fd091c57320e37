# The id is <node_name>/<volume id>.
tofu import proxmox_disk.database pve/local-lvm:vm-999999999-database
