tofu import proxmox_network_linux_bridge.guests pve:vmbr1
