data "ovirt_instance_types" "all" {}
