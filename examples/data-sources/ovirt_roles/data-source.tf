data "ovirt_roles" "all" {}
