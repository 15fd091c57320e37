data "ovirt_datacenter" "east" {
  name = "east"
}
