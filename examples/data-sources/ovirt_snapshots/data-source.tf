data "ovirt_vm" "listed" {
  name = "web"
}

data "ovirt_snapshots" "all" {
  vm_id = data.ovirt_vm.listed.id
}
