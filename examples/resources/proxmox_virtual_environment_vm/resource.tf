# From a cloud image to a running VM. An API token is all that this needs.
resource "proxmox_download_file" "debian" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "import"
  file_name    = "debian-13.qcow2"
  url          = "https://cloud.debian.org/images/cloud/trixie/latest/debian-13-generic-amd64.qcow2"
}

resource "proxmox_virtual_environment_vm" "web" {
  node_name = "pve"
  name      = "web"
  tags      = ["web"]

  agent {
    enabled = true
  }
  cpu {
    type  = "x86-64-v2-AES"
    cores = 2
  }
  memory {
    dedicated = 2048
  }
  disk {
    interface    = "scsi0"
    datastore_id = "local-lvm"
    file_id      = proxmox_download_file.debian.id
    size         = 20
  }
  network_device {
    bridge = "vmbr0"
  }
  operating_system {
    type = "l26"
  }
  serial_device {}

  initialization {
    ip_config {
      ipv4 {
        address = "dhcp"
      }
    }
    user_data = <<-EOT
      #cloud-config
      packages: [qemu-guest-agent]
      runcmd:
        - systemctl start qemu-guest-agent
    EOT
  }
}

output "ip" {
  value = proxmox_virtual_environment_vm.web.ip_address
}
