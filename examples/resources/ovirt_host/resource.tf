data "ovirt_cluster" "main" {
  name = "Default"
}

resource "ovirt_host" "host3" {
  name         = "host3"
  address      = "host3.example.test"
  cluster_id   = data.ovirt_cluster.main.id
  spm_priority = 2
  maintenance  = false

  root_password_wo = "change-me"
}
