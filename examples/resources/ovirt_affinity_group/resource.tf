data "ovirt_cluster" "main" {
  name = "Default"
}

resource "ovirt_affinity_group" "spread" {
  cluster_id  = data.ovirt_cluster.main.id
  name        = "spread"
  description = "Keeps the web servers on different hosts"
  priority    = 2

  vms_rule {
    affinity  = "negative"
    enforcing = true
  }
}
