data "ovirt_cluster" "listed" {
  name = "Default"
}

data "ovirt_cluster_networks" "all" {
  cluster_id = data.ovirt_cluster.listed.id
}
