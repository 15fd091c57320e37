resource "ovirt_group" "operators" {
  name        = "operators"
  domain_name = "internal-authz"
}
