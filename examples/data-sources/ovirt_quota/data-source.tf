data "ovirt_datacenter" "owner" {
  name = "Default"
}

data "ovirt_quota" "team" {
  data_center_id = data.ovirt_datacenter.owner.id
  name           = "team"
}
