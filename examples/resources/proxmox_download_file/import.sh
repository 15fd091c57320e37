# The id is <node_name>/<volume id>.
tofu import proxmox_download_file.debian pve/local:import/debian-13.qcow2
