resource "proxmox_virtual_environment_container" "full" {
  node_name    = "pve"
  vm_id        = 201
  description  = "Managed with care"
  tags         = ["web", "blue"]
  unprivileged = true

  features {
    nesting = true
  }
  cpu {
    cores = 2
  }
  memory {
    dedicated = 1024
    swap      = 256
  }
  disk {
    datastore_id = "local-lvm"
    size         = 8
  }
  mount_point {
    volume = "local-lvm"
    size   = "10G"
    path   = "/srv/data"
    backup = true
  }
  network_interface {
    name = "eth0"
  }
  network_interface {
    name    = "eth1"
    vlan_id = 20
  }
  operating_system {
    template_file_id = "local:vztmpl/debian-13.tar.zst"
    type             = "debian"
  }
  startup {
    order = 3
  }
  initialization {
    hostname = "full"
    dns {
      domain  = "example.com"
      servers = ["192.0.2.53", "192.0.2.54"]
    }
    ip_config {
      ipv4 {
        address = "dhcp"
      }
    }
    ip_config {
      ipv4 {
        address = "192.0.2.10/24"
        gateway = "192.0.2.1"
      }
    }
    user_account {
      password = "example-password"
    }
  }
}

resource "proxmox_virtual_environment_container" "template" {
  node_name = "pve"
  vm_id     = 202
  template  = true

  disk {
    datastore_id = "local-lvm"
  }
  operating_system {
    template_file_id = "local:vztmpl/debian-13.tar.zst"
  }
  initialization {
    hostname = "template"
  }
}

resource "proxmox_virtual_environment_container" "clone" {
  node_name = "pve"
  vm_id     = 203

  clone {
    vm_id = proxmox_virtual_environment_container.template.vm_id
  }
  initialization {
    hostname = "clone"
  }
}
