data "ovirt_storage_domain" "data" {
  name = "data"
}

resource "ovirt_disk" "database" {
  alias             = "database"
  storage_domain_id = data.ovirt_storage_domain.data.id
  format            = "cow"
  size              = "10GiB"
}
