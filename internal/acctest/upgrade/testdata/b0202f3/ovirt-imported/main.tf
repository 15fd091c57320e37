
data "ovirt_cluster" "main" { name = "Default" }
data "ovirt_template" "debian" { name = "debian-12" }
data "ovirt_storage_domain" "data" { name = "data" }
data "ovirt_vnic_profile" "mgmt" { name = "ovirtmgmt" }

resource "ovirt_vm" "web" {
  name        = "web"
  description = "before"
  cluster_id  = data.ovirt_cluster.main.id
  power_state = "running"
  template_id = "00000000-0000-0000-0000-000000000000"
  disks = {
    data    = { size = "1GiB", storage_domain_id = data.ovirt_storage_domain.data.id }
    foreign = { disk_id = "ba7c7bf7-0810-4666-bc77-01a19735eb70" }
    root    = { bootable = true, size = "10GiB", storage_domain_id = data.ovirt_storage_domain.data.id }
  }
  nics = { nic1 = { vnic_profile_id = data.ovirt_vnic_profile.mgmt.id } }
}

import {
  to = ovirt_vm.web
  id = "40bbc805-e1bc-4cc6-b327-aa2b8048128f"
}
