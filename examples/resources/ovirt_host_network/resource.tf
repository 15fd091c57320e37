data "ovirt_cluster" "main" {
  name = "Default"
}

data "ovirt_host" "first" {
  name = "host1"
}

resource "ovirt_network" "storage" {
  name           = "storage"
  data_center_id = data.ovirt_cluster.main.data_center_id
  vlan_id        = 30
  usages         = []
}

resource "ovirt_cluster_network" "storage" {
  cluster_id = data.ovirt_cluster.main.id
  network_id = ovirt_network.storage.id
}

resource "ovirt_host_network" "storage" {
  host_id    = data.ovirt_host.first.id
  network_id = ovirt_cluster_network.storage.network_id

  interface    = "bond0"
  bond_slaves  = ["eth2", "eth3"]
  bond_options = { mode = "1", miimon = "100" }

  boot_protocol = "static"
  address       = "192.0.2.11"
  netmask       = "255.255.255.0"
}
