# The id is the controller's name.
tofu import proxmox_sdn_controller_evpn.core core
