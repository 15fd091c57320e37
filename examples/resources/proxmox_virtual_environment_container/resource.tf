# From a template archive to a running container. An API token is all that this needs.
resource "proxmox_download_file" "debian" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "vztmpl"
  url          = "http://download.proxmox.com/images/system/debian-13-standard_13.1-2_amd64.tar.zst"
}

resource "proxmox_virtual_environment_container" "wiki" {
  node_name    = "pve"
  vm_id        = 200
  tags         = ["wiki"]
  unprivileged = true

  operating_system {
    template_file_id = proxmox_download_file.debian.id
    type             = "debian"
  }
  features {
    nesting = true
  }
  memory {
    dedicated = 1024
  }
  disk {
    datastore_id = "local-lvm"
    size         = 8
  }
  mount_point {
    volume = "local-lvm"
    size   = "10G"
    path   = "/srv/wiki"
    backup = true
  }
  network_interface {
    name = "eth0"
  }

  initialization {
    hostname = "wiki"
    ip_config {
      ipv4 {
        address = "dhcp"
      }
    }
  }
}

output "ip" {
  value = proxmox_virtual_environment_container.wiki.ip_address
}
