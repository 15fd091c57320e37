variable "ssh_public_key" {
  description = "The public key that may log in as ops."
  type        = string
}

resource "proxmox_download_file" "debian" {
  node_name    = "pve"
  datastore_id = "local" # must allow the content type "import"
  content_type = "import"
  url          = "https://cloud.debian.org/images/cloud/trixie/latest/debian-13-generic-amd64.qcow2"
}

resource "proxmox_virtual_environment_vm" "web" {
  node_name = "pve"
  name      = "web"

  agent { enabled = true }
  memory { dedicated = 4096 }
  network_device { bridge = "vmbr0" }
  operating_system { type = "l26" }
  serial_device {}

  cpu {
    type  = "x86-64-v2-AES"
    cores = 2
  }

  # The boot disk, filled from the image and grown to 20 GiB.
  disk {
    interface    = "scsi0"
    datastore_id = "local-lvm"
    file_id      = proxmox_download_file.debian.id
    size         = 20
  }

  # A new, empty data disk. It is deleted with the VM.
  disk {
    interface    = "scsi1"
    datastore_id = "local-lvm"
    size         = 50
  }

  # Cloud-init applies this at the first boot.
  initialization {
    user_account {
      username = "ops"
      keys     = [var.ssh_public_key]
    }

    ip_config {
      ipv4 {
        address = "192.0.2.10/24"
        gateway = "192.0.2.1"
      }
    }

    dns { servers = ["192.0.2.53"] }

    user_data = <<-EOT
      #cloud-config
      packages: [nginx, qemu-guest-agent]
      runcmd:
        - systemctl start qemu-guest-agent
    EOT
  }
}

output "ip" { value = proxmox_virtual_environment_vm.web.ip_address }
