data "ovirt_datacenter" "listed" {
  name = "Default"
}

data "ovirt_qoss" "all" {
  data_center_id = data.ovirt_datacenter.listed.id
}
