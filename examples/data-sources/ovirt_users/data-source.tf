data "ovirt_users" "all" {}
