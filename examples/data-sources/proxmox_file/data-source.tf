data "proxmox_file" "debian" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "import"
  file_name    = "debian-13.qcow2"
}
