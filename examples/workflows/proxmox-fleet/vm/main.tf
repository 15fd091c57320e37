terraform {
  required_providers {
    proxmox = { source = "registry.local/virtform/proxmox" }
  }
}

variable "name" { type = string }
variable "node" { type = string }
variable "image_id" { type = string }
variable "role" { type = string }
variable "cores" { type = number }
variable "memory" { type = number }
variable "network" { type = string }
variable "host" { type = number }
variable "vlan" { type = number }
variable "ssh_keys" { type = list(string) }

resource "proxmox_virtual_environment_vm" "this" {
  name      = var.name
  node_name = var.node
  tags      = ["fleet", var.role]

  # A change that needs a restart takes the VMs of one role down one at a time.
  restart_group = var.role

  cpu {
    type  = "x86-64-v2-AES"
    cores = var.cores
  }
  memory {
    dedicated = var.memory
  }
  disk {
    interface    = "scsi0"
    datastore_id = "local-lvm"
    file_id      = var.image_id
    size         = 16
    discard      = "on"
  }
  network_device {
    bridge  = "vmbr0"
    vlan_id = var.vlan
  }
  initialization {
    ip_config {
      ipv4 {
        address = "${cidrhost(var.network, var.host)}/${split("/", var.network)[1]}"
        gateway = cidrhost(var.network, 1)
      }
    }
    user_account {
      username = "admin"
      keys     = var.ssh_keys
    }
  }
  tpm_state {
    datastore_id = "local-lvm"
  }
  operating_system {
    type = "l26"
  }
  # Debian's cloud images expect a serial console.
  serial_device {}
}

output "address" {
  value = cidrhost(var.network, var.host)
}
