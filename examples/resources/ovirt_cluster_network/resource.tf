data "ovirt_cluster" "main" {
  name = "Default"
}

resource "ovirt_network" "transfer" {
  name           = "transfer"
  data_center_id = data.ovirt_cluster.main.data_center_id
  vlan_id        = 20
}

resource "ovirt_cluster_network" "transfer" {
  cluster_id = data.ovirt_cluster.main.id
  network_id = ovirt_network.transfer.id
  usages     = ["migration"]
}
