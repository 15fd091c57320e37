data "ovirt_cluster" "main" {
  name = "Default"
}

data "ovirt_role" "vm_manager" {
  name = "UserVmManager"
}

resource "ovirt_user" "operator" {
  user_name = "operator@internal-authz"
}

resource "ovirt_permission" "operator" {
  cluster_id = data.ovirt_cluster.main.id
  role_id    = data.ovirt_role.vm_manager.id
  user_id    = ovirt_user.operator.id
}
