data "ovirt_storage_domain" "searched" {
  name = "data"
}

data "ovirt_disks" "on_data" {
  storage_domain_id = data.ovirt_storage_domain.searched.id
}
