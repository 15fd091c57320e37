data "ovirt_instance_type" "build" {
  name = "build"
}
