data "ovirt_network" "web" {
  name = "web"
}
