
data "ovirt_cluster" "main" { name = "Default" }
data "ovirt_template" "debian" { name = "debian-12" }
data "ovirt_storage_domain" "data" { name = "data" }
data "ovirt_vnic_profile" "mgmt" { name = "ovirtmgmt" }

resource "ovirt_disk" "data" {
  alias             = "standalone"
  size              = "2GiB"
  format            = "cow"
  storage_domain_id = data.ovirt_storage_domain.data.id
}

resource "ovirt_vm" "web" {
  name        = "web"
  description = "before"
  cluster_id  = data.ovirt_cluster.main.id
  template_id = data.ovirt_template.debian.id
  disks       = { data = { disk_id = ovirt_disk.data.id } }
}
