data "ovirt_vm" "web" {
  name = "web"
}

# terraform apply -invoke=action.ovirt_vm_rollback.before_upgrade
action "ovirt_vm_rollback" "before_upgrade" {
  config {
    vm_id                = data.ovirt_vm.web.id
    snapshot_description = "Before the upgrade"
  }
}
