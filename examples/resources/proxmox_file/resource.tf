# Snippets need SSH. For a VM's own cloud-init text, its initialization.user_data needs none.
resource "proxmox_file" "vendor_data" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "snippets"

  source_raw {
    file_name = "vendor.yaml"
    data      = <<-EOT
      #cloud-config
      packages: [qemu-guest-agent]
    EOT
  }
}
