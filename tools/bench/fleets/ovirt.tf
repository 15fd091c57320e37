# Each VM runs, with its template's disk and NIC, a data disk and a second NIC.
variable "vms" { type = number }

data "ovirt_cluster" "main" { name = "Default" }
data "ovirt_template" "debian" { name = "debian-12" }
data "ovirt_storage_domain" "data" { name = "data" }
data "ovirt_vnic_profile" "backend" { name = "backend" }

resource "ovirt_vm" "fleet" {
  count       = var.vms
  name        = "fleet-${count.index}"
  cluster_id  = data.ovirt_cluster.main.id
  template_id = data.ovirt_template.debian.id
  cpu_sockets = 1
  cpu_cores   = 2
  cpu_threads = 1
  memory      = "2GiB"
  disks       = { data = { size = "5GiB", storage_domain_id = data.ovirt_storage_domain.data.id } }
  nics        = { nic2 = { vnic_profile_id = data.ovirt_vnic_profile.backend.id } }
  power_state = "running"
}
