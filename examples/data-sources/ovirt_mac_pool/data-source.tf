data "ovirt_mac_pool" "lab" {
  name = "lab"
}
