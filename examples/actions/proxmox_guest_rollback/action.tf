# terraform apply -invoke=action.proxmox_guest_rollback.before_upgrade
action "proxmox_guest_rollback" "before_upgrade" {
  config {
    vm_id         = 100
    snapshot_name = "before_upgrade"
  }
}
