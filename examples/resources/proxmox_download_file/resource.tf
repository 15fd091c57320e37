resource "proxmox_download_file" "debian" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "import"
  file_name    = "debian-13.qcow2"
  url          = "https://cloud.debian.org/images/cloud/trixie/latest/debian-13-genericcloud-amd64.qcow2"
}
