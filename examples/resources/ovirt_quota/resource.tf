data "ovirt_cluster" "main" {
  name = "Default"
}

resource "ovirt_quota" "team" {
  data_center_id         = data.ovirt_cluster.main.data_center_id
  name                   = "team"
  cluster_soft_limit_pct = 75

  cluster_limit {
    cluster_id   = data.ovirt_cluster.main.id
    vcpu_limit   = 32
    memory_limit = 128 # GiB
  }

  storage_limit {
    limit = 2000 # GiB, on all domains together
  }
}
