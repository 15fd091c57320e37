data "ovirt_host" "listed" {
  name = "host1"
}

data "ovirt_host_networks" "all" {
  host_id = data.ovirt_host.listed.id
}
