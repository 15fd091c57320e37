data "ovirt_cluster" "searched" {
  name = "Default"
}

data "ovirt_affinity_groups" "all" {
  cluster_id = data.ovirt_cluster.searched.id
}
