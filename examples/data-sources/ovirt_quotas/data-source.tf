data "ovirt_datacenter" "listed" {
  name = "Default"
}

data "ovirt_quotas" "all" {
  data_center_id = data.ovirt_datacenter.listed.id
}
