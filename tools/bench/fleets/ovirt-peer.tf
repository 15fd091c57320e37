# The fleet of ovirt.tf, as oVirt/ovirt v2 needs it written.
variable "vms" { type = number }
variable "engine" { type = map(string) }

provider "ovirt" {
  url          = var.engine.OVIRT_URL
  username     = var.engine.OVIRT_USERNAME
  password     = var.engine.OVIRT_PASSWORD
  tls_ca_files = [var.engine.OVIRT_CAFILE]
}

resource "ovirt_vm" "fleet" {
  count       = var.vms
  name        = "fleet-${count.index}"
  cluster_id  = var.engine.cluster
  template_id = var.engine.template
  cpu_sockets = 1
  cpu_cores   = 2
  cpu_threads = 1
  memory      = 2 * pow(1024, 3)

  # Without this, the peer replaces every VM in an unchanged plan.
  lifecycle {
    ignore_changes = [os_type, placement_policy_affinity, placement_policy_host_ids]
  }
}

resource "ovirt_disk" "fleet" {
  count             = var.vms
  alias             = "fleet-${count.index}_data"
  size              = 5 * pow(1024, 3)
  format            = "cow"
  sparse            = true
  storage_domain_id = var.engine.domain
}

resource "ovirt_disk_attachment" "fleet" {
  count          = var.vms
  vm_id          = ovirt_vm.fleet[count.index].id
  disk_id        = ovirt_disk.fleet[count.index].id
  active         = true
  disk_interface = "virtio_scsi"
}

resource "ovirt_nic" "fleet" {
  count           = var.vms
  name            = "nic2"
  vm_id           = ovirt_vm.fleet[count.index].id
  vnic_profile_id = var.engine.profile
}

resource "ovirt_vm_start" "fleet" {
  count      = var.vms
  vm_id      = ovirt_vm.fleet[count.index].id
  depends_on = [ovirt_disk_attachment.fleet, ovirt_nic.fleet]
}
