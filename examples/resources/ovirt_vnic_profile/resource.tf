data "ovirt_network" "backend" {
  name = "backend"
}

data "ovirt_network_filter" "strict" {
  name = "clean-traffic"
}

resource "ovirt_vnic_profile" "filtered" {
  name              = "filtered"
  network_id        = data.ovirt_network.backend.id
  network_filter_id = data.ovirt_network_filter.strict.id
}
