resource "proxmox_virtual_environment_container" "web" {
  node_name    = "pve"
  vm_id        = 100
  description  = "before"
  unprivileged = true
  operating_system {
    template_file_id = "local:vztmpl/debian.tar.zst"
  }
  initialization {
    hostname = "web"
  }
  console {
    tty_count = 3
  }
  disk {
    datastore_id = "local-lvm"
  }
  mount_point {
    volume = "local-lvm"
    size   = "2G"
    path   = "/srv"
  }
  mount_point {
    volume = "local-lvm:vm-777-foreign"
    path   = "/foreign"
  }
  network_interface {
    name = "eth0"
  }
}
