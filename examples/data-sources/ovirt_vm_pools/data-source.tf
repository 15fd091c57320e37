data "ovirt_vm_pools" "all" {}
