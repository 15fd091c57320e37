data "ovirt_vm" "owner" {
  name = "web"
}

data "ovirt_snapshot" "installed" {
  vm_id       = data.ovirt_vm.owner.id
  description = "Freshly installed"
}
