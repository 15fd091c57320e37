data "ovirt_network_filter" "clean" {
  name = "clean-traffic"
}
