data "ovirt_datacenters" "all" {}
