data "ovirt_hosts" "all" {
  status = "up"
}
