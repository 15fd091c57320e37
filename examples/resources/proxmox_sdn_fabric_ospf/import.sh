# The id is the fabric's name.
tofu import proxmox_sdn_fabric_ospf.spine spine
