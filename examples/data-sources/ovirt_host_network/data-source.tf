data "ovirt_host" "owner" {
  name = "host1"
}

data "ovirt_network" "management" {
  name = "ovirtmgmt"
}

data "ovirt_host_network" "management" {
  host_id    = data.ovirt_host.owner.id
  network_id = data.ovirt_network.management.id
}
