data "ovirt_datacenter" "main" {
  name = "Default"
}

data "ovirt_scheduling_policy" "even" {
  name = "evenly_distributed"
}

resource "ovirt_cluster" "compute" {
  name           = "compute"
  description    = "General workloads"
  data_center_id = data.ovirt_datacenter.main.id
  cpu_type       = "Intel Skylake Server Family"

  memory_policy_over_commit_percent = 150
  scheduling_policy_id              = data.ovirt_scheduling_policy.even.id
  scheduling_policy_properties      = { HighUtilization = "80" }
}
