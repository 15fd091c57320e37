# The id is <node_name>/<volume id>.
tofu import proxmox_file.vendor_data pve/local:snippets/vendor.yaml
