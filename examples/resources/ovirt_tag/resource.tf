resource "ovirt_tag" "production" {
  name        = "production"
  description = "Serves customers"
}
