data "ovirt_cluster" "main" { name = "Default" }
data "ovirt_template" "debian" { name = "debian-12" }
data "ovirt_storage_domain" "data" { name = "data" }
data "ovirt_vnic_profile" "mgmt" { name = "ovirtmgmt" }

resource "ovirt_vm" "web" {
  name        = "web"
  cluster_id  = data.ovirt_cluster.main.id
  template_id = data.ovirt_template.debian.id
  cpu_cores   = 2
  memory      = "2GiB"
  disks = {
    root = { bootable = true, size = "20GiB" } # the template's boot disk, grown
    data = { size = "50GiB", storage_domain_id = data.ovirt_storage_domain.data.id }
  }
  nics        = { nic1 = { vnic_profile_id = data.ovirt_vnic_profile.mgmt.id } }
  power_state = "running"
  wait_for_ip = true
}

output "ip" { value = ovirt_vm.web.ip_address }
