data "ovirt_scheduling_policies" "all" {}
