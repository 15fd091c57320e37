# Each VM runs, with its template's disk and NIC, a data disk and a second NIC.
variable "vms" { type = number }
variable "engine" { type = map(string) }

resource "ovirt_vm" "fleet" {
  count       = var.vms
  name        = "fleet-${count.index}"
  cluster_id  = var.engine.cluster
  template_id = var.engine.template
  cpu_sockets = 1
  cpu_cores   = 2
  cpu_threads = 1
  memory      = "2GiB"
  disks       = { data = { size = "5GiB", storage_domain_id = var.engine.domain } }
  nics        = { nic2 = { vnic_profile_id = var.engine.profile } }
  power_state = "running"
}
