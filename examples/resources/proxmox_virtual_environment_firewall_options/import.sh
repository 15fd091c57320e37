# vm/<node>/<id> or container/<node>/<id>
tofu import proxmox_virtual_environment_firewall_options.web vm/pve/100
