data "ovirt_user" "developer" {
  user_name = "developer@internal-authz"
}
