resource "proxmox_virtual_environment_vm" "web" {
  node_name   = "pve"
  vm_id       = 100
  name        = "web"
  description = "before"
  disk {
    interface = "scsi0"
    size      = 4
  }
  initialization {
    user_data = "#cloud-config\npackages: [nginx]\n"
    dns {
      servers = ["192.0.2.53"]
    }
    ip_config {
      ipv4 {
        address = "192.0.2.10/24"
        gateway = "192.0.2.1"
      }
    }
    user_account {
      username = "debian"
      password = "example-password"
    }
  }
  disk {
    interface = "scsi1"
    size      = 2
  }
  disk {
    interface         = "scsi2"
    datastore_id      = "local-lvm"
    path_in_datastore = "vm-777-foreign"
  }
  network_device {
    mac_address = "BC:24:11:00:00:01"
  }
}
