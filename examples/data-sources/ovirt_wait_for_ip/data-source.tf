data "ovirt_vm" "awaited" {
  name = "web"
}

data "ovirt_wait_for_ip" "web" {
  vm_id = data.ovirt_vm.awaited.id
}
