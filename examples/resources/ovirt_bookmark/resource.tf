resource "ovirt_bookmark" "running" {
  name  = "running"
  value = "Vms: status=up"
}
