tofu import proxmox_node_firewall.pve pve
