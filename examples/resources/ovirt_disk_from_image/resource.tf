data "ovirt_storage_domain" "data" {
  name = "data"
}

resource "ovirt_disk_from_image" "appliance" {
  alias             = "appliance"
  storage_domain_id = data.ovirt_storage_domain.data.id
  format            = "cow"
  source_file       = "${path.module}/appliance.img"
}
