data "ovirt_cluster" "default" {
  name = "Default"
}

data "ovirt_cluster_hosts" "default" {
  cluster_id = data.ovirt_cluster.default.id
}
