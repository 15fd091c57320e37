data "ovirt_cluster" "default" {
  name = "Default"
}

data "ovirt_affinity_group" "spread" {
  cluster_id = data.ovirt_cluster.default.id
  name       = "spread"
}
