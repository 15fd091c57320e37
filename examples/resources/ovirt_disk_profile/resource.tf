data "ovirt_storage_domain" "data" {
  name = "data"
}

resource "ovirt_qos" "slow" {
  data_center_id = data.ovirt_storage_domain.data.data_center_id
  name           = "slow"
  type           = "storage"
  max_iops       = 500
}

resource "ovirt_disk_profile" "limited" {
  name              = "limited"
  storage_domain_id = data.ovirt_storage_domain.data.id
  qos_id            = ovirt_qos.slow.id
}
