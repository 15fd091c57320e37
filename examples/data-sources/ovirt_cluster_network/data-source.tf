data "ovirt_cluster" "owner" {
  name = "Default"
}

data "ovirt_cluster_network" "transfer" {
  cluster_id = data.ovirt_cluster.owner.id
  name       = "transfer"
}
