data "ovirt_networks" "all" {}
