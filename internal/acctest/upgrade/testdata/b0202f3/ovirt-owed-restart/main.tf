
data "ovirt_cluster" "main" { name = "Default" }
data "ovirt_template" "debian" { name = "debian-12" }
data "ovirt_storage_domain" "data" { name = "data" }
data "ovirt_vnic_profile" "mgmt" { name = "ovirtmgmt" }

resource "ovirt_vm" "web" {
  name        = "web"
  description = "before"
  cluster_id  = data.ovirt_cluster.main.id
  power_state = "running"
  template_id = data.ovirt_template.debian.id
  cpu_cores   = 2
  disks = {
    data    = { size = "1GiB", storage_domain_id = data.ovirt_storage_domain.data.id }
    foreign = { disk_id = "1c5821c4-b854-4980-a994-d039b02a62c8" }
    root    = { bootable = true, size = "10GiB", storage_domain_id = data.ovirt_storage_domain.data.id }
  }
  nics = { nic1 = { vnic_profile_id = data.ovirt_vnic_profile.mgmt.id } }
}
