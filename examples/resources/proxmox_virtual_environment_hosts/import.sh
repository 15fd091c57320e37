# The id is the node's name.
tofu import proxmox_virtual_environment_hosts.pve pve
