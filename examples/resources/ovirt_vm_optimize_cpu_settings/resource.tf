data "ovirt_cluster" "main" {
  name = "Default"
}

data "ovirt_template" "debian" {
  name = "debian-12"
}

data "ovirt_cluster_hosts" "main" {
  cluster_id = data.ovirt_cluster.main.id
}

resource "ovirt_vm" "solver" {
  name                      = "solver"
  cluster_id                = data.ovirt_cluster.main.id
  template_id               = data.ovirt_template.debian.id
  placement_policy_affinity = "pinned"
  placement_policy_host_ids = [tolist(data.ovirt_cluster_hosts.main.hosts)[0].id]
}

resource "ovirt_vm_optimize_cpu_settings" "solver" {
  vm_id = ovirt_vm.solver.id
}
