resource "proxmox_virtual_environment_vm" "base" {
  node_name = "pve"
  vm_id     = 200
  name      = "base"
  template  = true
  started   = false
  bios      = "ovmf"
  machine   = "q35"
  agent { enabled = true }
  cpu { type = "host" }
  memory {
    dedicated = 2048
    floating  = 1024
  }
  efi_disk { type = "4m" }
  disk {
    interface = "scsi0"
    size      = 4
    discard   = "on"
  }
  network_device {}
  serial_device {}
  initialization {
    ip_config {
      ipv4 { address = "dhcp" }
    }
    user_account {
      username = "ops"
      password = "from-the-template"
    }
  }
}

resource "proxmox_virtual_environment_vm" "clone" {
  node_name = "pve"
  vm_id     = 201
  name      = "clone"
  clone { vm_id = proxmox_virtual_environment_vm.base.vm_id }
  memory { dedicated = 768 }
  initialization {
    dns { servers = ["192.0.2.53"] }
  }
}

resource "proxmox_virtual_environment_vm" "bare" {
  node_name = "pve"
  vm_id     = 202
  started   = false
}

resource "proxmox_virtual_environment_vm" "full" {
  node_name   = "pve"
  vm_id       = 203
  name        = "full"
  description = "Two\nlines\n"
  tags        = ["zeta", "Alpha"]
  agent {
    enabled = true
    trim    = true
  }
  cpu {
    cores = 2
    flags = ["+aes"]
  }
  memory { dedicated = 1024 }
  disk {
    interface = "virtio0"
    size      = 10
    iothread  = true
  }
  disk {
    interface = "scsi1"
    size      = 2
  }
  cdrom { file_id = "none" }
  network_device { vlan_id = 20 }
  network_device {
    model       = "e1000"
    mac_address = "02:00:00:00:00:AB"
  }
  initialization {
    ip_config {
      ipv4 {
        address = "198.51.100.7/24"
        gateway = "198.51.100.1"
      }
    }
    user_account {
      username = "ops"
      password = "example-password"
      keys     = ["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ops@example.com\n"]
    }
  }
  operating_system { type = "l26" }
  rng { source = "/dev/urandom" }
  serial_device {}
  smbios { serial = "a, b" }
  startup { order = 3 }
  tpm_state {}
  vga { type = "serial0" }
  watchdog {
    enabled = true
    action  = "reset"
  }
}
