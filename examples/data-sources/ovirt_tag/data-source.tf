data "ovirt_tag" "production" {
  name = "production"
}
