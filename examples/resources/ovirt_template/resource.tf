data "ovirt_cluster" "main" {
  name = "Default"
}

data "ovirt_template" "debian" {
  name = "debian-12"
}

resource "ovirt_vm" "web" {
  name        = "web"
  cluster_id  = data.ovirt_cluster.main.id
  template_id = data.ovirt_template.debian.id
}

resource "ovirt_template" "golden" {
  vm_id       = ovirt_vm.web.id
  name        = "golden"
  description = "Web server image"
}

# To start from a cloud image, replace vm_id by this:
#
#   image = {
#     url               = "https://cloud.debian.org/images/cloud/trixie/latest/debian-13-generic-amd64.qcow2"
#     checksum          = "sha512:..."
#     storage_domain_id = data.ovirt_storage_domain.data.id
#   }
