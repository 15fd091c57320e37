# cluster/<name>, vm/<node>/<id>/<name> or container/<node>/<id>/<name>
tofu import proxmox_virtual_environment_firewall_ipset.admins cluster/admins
