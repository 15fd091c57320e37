# cluster, node/<node>, vm/<node>/<id> or container/<node>/<id>
tofu import proxmox_virtual_environment_firewall_rules.pve node/pve
