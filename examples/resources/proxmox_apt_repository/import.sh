# The id is <node>,<file_path>,<index>.
tofu import proxmox_apt_repository.enterprise pve,/etc/apt/sources.list.d/pve-enterprise.sources,0
