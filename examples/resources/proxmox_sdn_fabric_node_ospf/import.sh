# The id is <fabric_id>/<node_id>.
tofu import proxmox_sdn_fabric_node_ospf.pve spine/pve
