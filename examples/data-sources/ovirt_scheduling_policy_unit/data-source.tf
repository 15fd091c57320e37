data "ovirt_scheduling_policy_unit" "cpu" {
  name = "CPU"
  type = "filter"
}
