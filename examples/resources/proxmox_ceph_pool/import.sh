# The id is <node_name>/<name>.
tofu import proxmox_ceph_pool.guests pve/guests
