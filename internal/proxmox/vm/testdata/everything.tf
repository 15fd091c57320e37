resource "proxmox_virtual_environment_vm" "test" {
  node_name           = "pve"
  vm_id               = 100
  name                = "test"
  description         = "Says \"hello\" & 100%\n"
  tags                = ["zeta", "Alpha"]
  started             = false
  bios                = "ovmf"
  machine             = "q35,viommu=intel"
  scsi_hardware       = "virtio-scsi-single"
  kvm_arguments       = "-no-reboot"
  hook_script_file_id = "local:snippets/hook.sh"
  hotplug             = "usb,disk"
  boot_order          = ["ide3", "scsi0"]

  agent {
    enabled = true
    trim    = true
    type    = "isa"
  }
  amd_sev {
    type     = "es"
    no_debug = true
  }
  audio_device {
    device = "AC97"
    driver = "none"
  }
  cdrom {
    file_id = "local:iso/install.iso"
  }
  cpu {
    architecture = "x86_64"
    type         = "host"
    flags        = ["+aes", "-pcid"]
    cores        = 2
    sockets      = 2
    hotplugged   = 3
    limit        = 1.5
    units        = 200
    affinity     = "0-1"
    numa         = true
  }
  disk {
    interface = "virtio1"
    size      = 1
    iothread  = true
    backup    = false
    ssd       = true
  }
  disk {
    interface = "scsi0"
    size      = 3
    cache     = "writeback"
    ssd       = true
    queues    = 2
    serial    = "abc"
    speed {
      read                 = 50
      iops_write_burstable = 900
    }
  }
  efi_disk {
    type              = "4m"
    pre_enrolled_keys = true
  }
  hostpci {
    device = "hostpci0"
    id     = "0000:01:00.0"
    pcie   = true
  }
  initialization {
    dns {
      servers = ["192.0.2.53", "192.0.2.54"]
    }
    ip_config {
      ipv4 {
        address = "198.51.100.7/24"
        gateway = "198.51.100.1"
      }
      ipv6 {
        address = "auto"
      }
    }
    user_account {
      username = "ops"
      password = "example-password"
      keys     = ["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ops+1@example.com\n"]
    }
  }
  memory {
    dedicated      = 2048
    floating       = 1024
    shared         = 16
    hugepages      = "2"
    keep_hugepages = true
  }
  network_device {
    model       = "e1000"
    mac_address = "02:00:00:00:00:AB"
    vlan_id     = 20
    trunks      = "10;30"
    firewall    = true
    rate_limit  = 12.5
  }
  network_device {
    interface    = "net3"
    disconnected = true
    mtu          = 1400
    queues       = 2
  }
  numa {
    device    = "numa0"
    cpus      = "0-3"
    memory    = 2048
    hostnodes = "0"
    policy    = "bind"
  }
  operating_system {
    type = "l26"
  }
  rng {
    source    = "/dev/urandom"
    max_bytes = 0
  }
  serial_device {}
  serial_device {
    device = "/dev/ttyS0"
  }
  smbios {
    serial = "a, b"
  }
  startup {
    order      = 3
    down_delay = 0
  }
  tpm_state {}
  usb {
    host = "1234:5678"
    usb3 = true
  }
  vga {
    type   = "qxl"
    memory = 32
  }
  watchdog {
    enabled = true
    model   = "ib700"
    action  = "reset"
  }
}
