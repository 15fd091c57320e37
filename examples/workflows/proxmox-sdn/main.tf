# From a cloud image to a running VM on a network of its own, with only an API token.
terraform {
  required_providers {
    proxmox = { source = "registry.local/virtform/proxmox" }
  }
}

variable "node" {
  description = "The node that runs the VMs."
  type        = string
  default     = "pve"
}

resource "proxmox_apt_standard_repository" "free" {
  node   = var.node
  handle = "no-subscription"
}

# Each SDN resource applies its own change, so no applier is needed.
resource "proxmox_sdn_zone_simple" "lab" {
  id   = "lab"
  ipam = "pve"
  dhcp = "dnsmasq"
}

resource "proxmox_sdn_vnet" "apps" {
  id   = "apps"
  zone = proxmox_sdn_zone_simple.lab.id
}

resource "proxmox_sdn_subnet" "apps" {
  vnet       = proxmox_sdn_vnet.apps.id
  cidr       = "10.20.0.0/24"
  gateway    = "10.20.0.1"
  snat       = true
  dhcp_range = { start_address = "10.20.0.100", end_address = "10.20.0.199" }
}

resource "proxmox_download_file" "debian" {
  node_name    = var.node
  datastore_id = "local"
  content_type = "import"
  url          = "https://cloud.debian.org/images/cloud/trixie/latest/debian-13-genericcloud-amd64.qcow2"
}

resource "proxmox_virtual_environment_vm" "template" {
  node_name = var.node
  name      = "debian-13"
  template  = true

  agent {
    enabled = true
  }
  disk {
    interface    = "scsi0"
    datastore_id = "local-lvm"
    import_from  = proxmox_download_file.debian.id
    size         = 10
  }
  operating_system {
    type = "l26"
  }
  serial_device {}
}

resource "proxmox_virtual_environment_vm" "web" {
  node_name = var.node
  name      = "web"

  clone {
    vm_id = proxmox_virtual_environment_vm.template.vm_id
    full  = false
  }
  memory {
    dedicated = 2048
  }
  network_device {
    bridge = proxmox_sdn_subnet.apps.vnet
  }
  initialization {
    user_data = <<-EOT
      #cloud-config
      packages: [qemu-guest-agent, nginx]
      runcmd: [[systemctl, start, qemu-guest-agent]]
    EOT
  }
}

output "address" {
  value = proxmox_virtual_environment_vm.web.ip_address
}
