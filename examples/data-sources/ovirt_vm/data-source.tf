data "ovirt_vm" "web" {
  name = "web"
}
