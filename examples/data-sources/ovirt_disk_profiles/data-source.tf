data "ovirt_disk_profiles" "all" {}
