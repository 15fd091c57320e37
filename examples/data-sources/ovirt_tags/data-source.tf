data "ovirt_tags" "all" {}
