# The id is <vnet>/<zone>-<network>-<prefix length>.
tofu import proxmox_sdn_subnet.apps apps/lab-10.20.0.0-24
