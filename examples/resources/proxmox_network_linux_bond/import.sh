tofu import proxmox_network_linux_bond.uplink pve:bond0
