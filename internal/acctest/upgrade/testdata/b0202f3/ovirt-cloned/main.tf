
data "ovirt_cluster" "main" { name = "Default" }
data "ovirt_template" "debian" { name = "debian-12" }
data "ovirt_storage_domain" "data" { name = "data" }
data "ovirt_vnic_profile" "mgmt" { name = "ovirtmgmt" }

resource "ovirt_vm" "web" {
  name                   = "web"
  description            = "before"
  cluster_id             = data.ovirt_cluster.main.id
  power_state            = "running"
  template_id            = data.ovirt_template.debian.id
  clone                  = true
  keep_unmanaged_devices = true
  disks = {
    data    = { size = "1GiB", storage_domain_id = data.ovirt_storage_domain.data.id }
    foreign = { disk_id = "573c1fe0-ed6e-480c-b870-03c8c096c857" }
    root    = { bootable = true, size = "10GiB", storage_domain_id = data.ovirt_storage_domain.data.id }
  }
  nics = { nic1 = { vnic_profile_id = data.ovirt_vnic_profile.mgmt.id } }
}
