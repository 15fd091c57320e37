# The id is the zone's name.
tofu import proxmox_sdn_zone_simple.lab lab
