data "ovirt_host" "owner" {
  name = "host1"
}

data "ovirt_host_pm" "bmc" {
  host_id = data.ovirt_host.owner.id
  type    = "ipmilan"
}
