data "ovirt_role" "starter" {
  name = "VmStarter"
}
