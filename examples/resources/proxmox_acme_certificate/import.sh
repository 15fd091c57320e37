# The id is the node's name.
tofu import proxmox_acme_certificate.pve pve
