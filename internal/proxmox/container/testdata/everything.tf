resource "proxmox_virtual_environment_container" "test" {
  node_name             = "pve"
  description           = "Two lines,\nand 100% text"
  tags                  = ["b", "A"]
  pool_id               = "web"
  start_on_boot         = false
  unprivileged          = true
  hook_script_file_id   = "local:snippets/hook.sh"
  timezone              = "host"
  environment_variables = { B = "x=y", A = "1,2" }

  console {
    enabled   = false
    type      = "shell"
    tty_count = 4
  }
  cpu {
    architecture = "i386"
    cores        = 3
    limit        = 1.5
    units        = 200
  }
  device_passthrough {
    path       = "/dev/net/tun"
    mode       = "0666"
    uid        = 5
    gid        = 6
    deny_write = true
  }
  disk {
    datastore_id  = "local-lvm"
    size          = 6
    acl           = true
    replicate     = false
    mount_options = ["noatime", "lazytime"]
  }
  features {
    nesting = true
    keyctl  = true
    fuse    = true
    mknod   = true
    mount   = ["nfs", "cifs"]
  }
  idmap {
    type         = "uid"
    container_id = 0
    host_id      = 100000
    size         = 1000
  }
  idmap {
    type         = "gid"
    container_id = 0
    host_id      = 100000
    size         = 65536
  }
  initialization {
    hostname   = "all"
    entrypoint = "/bin/app --serve"
    dns {
      domain  = "example.com"
      servers = ["192.0.2.53", "192.0.2.54"]
    }
    ip_config {
      ipv4 {
        address = "192.0.2.9/24"
        gateway = "192.0.2.1"
      }
      ipv6 {
        address = "2001:db8::9/64"
        gateway = "2001:db8::1"
      }
    }
    ip_config {}
    ip_config {
      ipv4 {
        address = "dhcp"
      }
    }
    user_account {
      password_wo         = "kept-from-state"
      password_wo_version = 1
      keys                = ["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ops@example.com\n"]
    }
  }
  memory {
    dedicated = 256
    swap      = 128
  }
  mount_point {
    volume    = "nas"
    size      = "512MB"
    path      = "/a"
    backup    = true
    read_only = true
    replicate = false
  }
  mount_point {
    volume = "local-lvm:2"
    path   = "/b"
  }
  mount_point {
    interface = "mp5"
    volume    = "/mnt/media"
    path      = "/media"
    shared    = true
  }
  network_interface {
    name        = "eth0"
    mac_address = "02:00:00:00:00:ab"
    vlan_id     = 7
    firewall    = true
    mtu         = 1400
    rate_limit  = 2.5
  }
  network_interface {
    name    = "eth1"
    enabled = false
  }
  network_interface {
    name         = "eth2"
    mac_address  = ""
    host_managed = true
  }
  operating_system {
    template_file_id = "local:vztmpl/debian-13.tar.zst"
    type             = "alpine"
  }
  startup {
    order      = 2
    up_delay   = 3
    down_delay = 4
  }
  wait_for_ip {
    ipv6 = true
  }
}
