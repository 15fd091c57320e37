data "ovirt_host" "host3" {
  name = "host3"
}
