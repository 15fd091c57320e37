# oVirt/ovirt v2 cannot look these up, so both providers' fleets get them as a variable.
data "ovirt_cluster" "main" { name = "Default" }
data "ovirt_template" "debian" { name = "debian-12" }
data "ovirt_storage_domain" "data" { name = "data" }
data "ovirt_vnic_profile" "backend" { name = "backend" }

output "ids" {
  value = {
    cluster  = data.ovirt_cluster.main.id
    template = data.ovirt_template.debian.id
    domain   = data.ovirt_storage_domain.data.id
    profile  = data.ovirt_vnic_profile.backend.id
  }
}
