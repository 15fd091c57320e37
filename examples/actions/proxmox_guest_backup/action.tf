# terraform apply -invoke=action.proxmox_guest_backup.now
action "proxmox_guest_backup" "now" {
  config {
    vm_id        = 100
    datastore_id = "local"
    notes        = "Before the upgrade"
  }
}
