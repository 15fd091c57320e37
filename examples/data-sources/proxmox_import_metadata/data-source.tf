resource "proxmox_download_file" "appliance" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "import"
  url          = "https://downloads.example.com/appliance.ova"
}

data "proxmox_import_metadata" "appliance" {
  node_name = "pve"
  file_id   = proxmox_download_file.appliance.id
}

# The value for the import_from of a VM's boot disk
output "boot_disk" {
  value = data.proxmox_import_metadata.appliance.disks[0].import_from
}
