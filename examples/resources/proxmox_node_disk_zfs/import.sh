# The id is <node_name>/<name>.
tofu import proxmox_node_disk_zfs.tank pve/tank
