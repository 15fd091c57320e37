# The id is the VNet's name.
tofu import proxmox_sdn_vnet.printers printers
