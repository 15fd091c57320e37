data "proxmox_files" "debian" {
  node_name       = "pve"
  datastore_id    = "local"
  content_type    = "import"
  file_name_regex = "^debian-"
}
