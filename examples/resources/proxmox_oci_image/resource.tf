resource "proxmox_oci_image" "alpine" {
  node_name    = "pve"
  datastore_id = "local"
  reference    = "docker.io/library/alpine:3.22"
}
