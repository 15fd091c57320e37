data "ovirt_groups" "all" {}
