data "ovirt_scheduling_policy" "spread" {
  name = "spread"
}
