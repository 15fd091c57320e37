# Builds a data center from nothing and boots a VM in it. The order of the
# references is also the order in which `tofu destroy` can take it all down.

variable "host_address" {
  description = "A machine with a fresh oVirt Node or Enterprise Linux on it."
  type        = string
  default     = "node1.example.test"
}

variable "host_root_password" {
  description = "The password of root on that machine. It reaches neither plan nor state."
  type        = string
  default     = "change-me"
  sensitive   = true
}

variable "nfs_server" {
  description = "A server that exports /exports/lab, empty and owned by 36:36."
  type        = string
  default     = "nfs.example.test"
}

resource "ovirt_datacenter" "lab" {
  name = "lab"
}

resource "ovirt_cluster" "lab" {
  name           = "lab"
  data_center_id = ovirt_datacenter.lab.id
}

resource "ovirt_host" "node1" {
  name             = "node1"
  address          = var.host_address
  cluster_id       = ovirt_cluster.lab.id
  root_password_wo = var.host_root_password
}

# Destroy leaves the share's contents alone; `format = true` would erase them.
resource "ovirt_storage_domain" "lab" {
  name            = "lab"
  data_center_id  = ovirt_datacenter.lab.id
  host_id         = ovirt_host.node1.id
  storage_type    = "nfs"
  storage_address = var.nfs_server
  storage_path    = "/exports/lab"
}

resource "ovirt_network" "guests" {
  name             = "guests"
  data_center_id   = ovirt_datacenter.lab.id
  vlan_id          = 100
  profile_required = false
}

resource "ovirt_cluster_network" "guests" {
  cluster_id = ovirt_cluster.lab.id
  network_id = ovirt_network.guests.id
}

resource "ovirt_host_network" "guests" {
  host_id    = ovirt_host.node1.id
  network_id = ovirt_cluster_network.guests.network_id
  interface  = "eth1"
}

# Taking the network's id from the host makes VMs wait until the host carries it.
resource "ovirt_vnic_profile" "guests" {
  name       = "guests"
  network_id = ovirt_host_network.guests.network_id
}

resource "ovirt_user" "operator" {
  user_name = "operator@internal-authz"
}

data "ovirt_role" "vm_manager" {
  name = "UserVmManager"
}

resource "ovirt_permission" "operator" {
  cluster_id = ovirt_cluster.lab.id
  role_id    = data.ovirt_role.vm_manager.id
  user_id    = ovirt_user.operator.id
}

data "ovirt_template" "blank" {
  name = "Blank"
}

resource "ovirt_vm" "first" {
  name        = "first"
  cluster_id  = ovirt_cluster.lab.id
  template_id = data.ovirt_template.blank.id
  memory      = "2GiB"
  power_state = "running"

  disks = {
    root = { bootable = true, size = "10GiB", storage_domain_id = ovirt_storage_domain.lab.id }
  }
  nics = {
    nic1 = { vnic_profile_id = ovirt_vnic_profile.guests.id }
  }
}

output "vm_id" {
  value = ovirt_vm.first.id
}
