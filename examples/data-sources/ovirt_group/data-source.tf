data "ovirt_group" "operators" {
  name = "operators"
}
