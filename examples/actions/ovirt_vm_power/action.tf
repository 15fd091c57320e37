data "ovirt_vm" "web" {
  name = "web"
}

# terraform apply -invoke=action.ovirt_vm_power.restart
action "ovirt_vm_power" "restart" {
  config {
    vm_id     = data.ovirt_vm.web.id
    operation = "restart"
  }
}
