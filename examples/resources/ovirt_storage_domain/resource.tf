data "ovirt_datacenter" "main" {
  name = "Default"
}

data "ovirt_host" "first" {
  name = "host1"
}

resource "ovirt_storage_domain" "archive" {
  name           = "archive"
  data_center_id = data.ovirt_datacenter.main.id
  host_id        = data.ovirt_host.first.id
  maintenance    = false

  storage_type    = "nfs"
  storage_address = "nfs.example.test"
  storage_path    = "/exports/archive"

  warning_low_space_indicator = 15
}
