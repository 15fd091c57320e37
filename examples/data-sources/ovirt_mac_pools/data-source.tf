data "ovirt_mac_pools" "all" {}
