# The id is the mapping's name.
tofu import proxmox_hardware_mapping_dir.media media
