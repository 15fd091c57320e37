data "ovirt_vms" "running" {
  status = "up"
}
