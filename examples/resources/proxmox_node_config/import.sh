# The id is the node's name.
tofu import proxmox_node_config.pve pve
