data "ovirt_cluster" "owner" {
  name = "Default"
}

data "ovirt_user" "holder" {
  user_name = "operator@internal-authz"
}

data "ovirt_permission" "operator" {
  cluster_id = data.ovirt_cluster.owner.id
  user_id    = data.ovirt_user.holder.id
}
