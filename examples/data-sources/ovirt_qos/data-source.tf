data "ovirt_datacenter" "owner" {
  name = "Default"
}

data "ovirt_qos" "modest" {
  data_center_id = data.ovirt_datacenter.owner.id
  name           = "modest"
}
