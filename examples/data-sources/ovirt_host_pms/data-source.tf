data "ovirt_host" "listed" {
  name = "host1"
}

data "ovirt_host_pms" "all" {
  host_id = data.ovirt_host.listed.id
}
