# The node and the container's id, or the id alone.
tofu import proxmox_virtual_environment_container.wiki pve/200
