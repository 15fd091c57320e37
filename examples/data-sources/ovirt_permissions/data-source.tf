data "ovirt_cluster" "listed" {
  name = "Default"
}

data "ovirt_permissions" "all" {
  cluster_id = data.ovirt_cluster.listed.id
}
