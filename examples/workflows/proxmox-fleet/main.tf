# Six VMs from one cloud image, with static addresses on a VLAN. An API token is enough.
terraform {
  required_providers {
    proxmox = { source = "registry.local/virtform/proxmox" }
  }
}

variable "node" {
  description = "The node that runs the fleet."
  type        = string
  default     = "pve"
}

variable "image_id" {
  description = "An image that is already on a storage, to use instead of downloading one."
  type        = string
  default     = null
}

variable "ssh_keys" {
  description = "Public keys that may log in to the VMs as \"admin\"."
  type        = list(string)
  default     = []
}

locals {
  vms = {
    control-1 = { host = 11, cores = 2, memory = 2048, role = "control" }
    control-2 = { host = 12, cores = 2, memory = 2048, role = "control" }
    control-3 = { host = 13, cores = 2, memory = 2048, role = "control" }
    worker-1  = { host = 21, cores = 4, memory = 4096, role = "worker" }
    worker-2  = { host = 22, cores = 4, memory = 4096, role = "worker" }
    worker-3  = { host = 23, cores = 4, memory = 4096, role = "worker" }
  }
}

resource "proxmox_download_file" "debian" {
  count = var.image_id == null ? 1 : 0

  node_name    = var.node
  datastore_id = "local"
  content_type = "import"
  url          = "https://cloud.debian.org/images/cloud/trixie/latest/debian-13-genericcloud-amd64.qcow2"
}

module "vm" {
  source   = "./vm"
  for_each = local.vms

  name     = each.key
  node     = var.node
  image_id = coalesce(var.image_id, one(proxmox_download_file.debian[*].id))
  role     = each.value.role
  cores    = each.value.cores
  memory   = each.value.memory
  network  = "10.30.0.0/24"
  host     = each.value.host
  vlan     = 30
  ssh_keys = var.ssh_keys
}

output "addresses" {
  value = { for name, vm in module.vm : name => vm.address }
}
