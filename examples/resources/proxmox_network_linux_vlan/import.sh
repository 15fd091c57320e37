tofu import proxmox_network_linux_vlan.storage pve:eno2.30
