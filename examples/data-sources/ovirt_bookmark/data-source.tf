data "ovirt_bookmark" "running" {
  name = "running"
}
