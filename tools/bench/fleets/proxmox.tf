# Each VM runs, with a boot disk grown from a cloud image, a NIC and cloud-init.
# bpg/proxmox takes the same text.
variable "vms" { type = number }

resource "proxmox_virtual_environment_download_file" "image" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "import"
  url          = "https://images.example.com/debian-12.qcow2"
  overwrite    = false
}

resource "proxmox_virtual_environment_vm" "fleet" {
  count     = var.vms
  node_name = "pve"
  vm_id     = 10000 + count.index
  name      = "fleet-${count.index}"

  cpu {
    cores = 2
  }
  memory {
    dedicated = 2048
  }
  disk {
    interface    = "scsi0"
    datastore_id = "local-lvm"
    import_from  = proxmox_virtual_environment_download_file.image.id
    size         = 8
  }
  network_device {
    bridge = "vmbr0"
  }
  initialization {
    ip_config {
      ipv4 {
        address = "dhcp"
      }
    }
  }
}
