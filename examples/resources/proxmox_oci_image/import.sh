# The id is <node_name>/<volume id>.
tofu import proxmox_oci_image.alpine pve/local:vztmpl/alpine_3.22.tar
