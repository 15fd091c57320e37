data "ovirt_vm" "web" {
  name = "web"
}

# terraform apply -invoke=action.ovirt_vm_snapshot.before_upgrade
action "ovirt_vm_snapshot" "before_upgrade" {
  config {
    vm_id       = data.ovirt_vm.web.id
    description = "Before the upgrade"
  }
}
