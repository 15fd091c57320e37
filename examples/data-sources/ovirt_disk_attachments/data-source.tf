data "ovirt_vm" "inspected" {
  name = "web"
}

data "ovirt_disk_attachments" "web" {
  vm_id = data.ovirt_vm.inspected.id
}
