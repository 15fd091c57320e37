data "ovirt_vnic_profiles" "all" {}
