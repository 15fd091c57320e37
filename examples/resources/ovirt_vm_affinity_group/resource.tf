data "ovirt_cluster" "main" {
  name = "Default"
}

data "ovirt_template" "debian" {
  name = "debian-12"
}

resource "ovirt_vm" "web" {
  name        = "web"
  cluster_id  = data.ovirt_cluster.main.id
  template_id = data.ovirt_template.debian.id
}

resource "ovirt_affinity_group" "spread" {
  cluster_id = data.ovirt_cluster.main.id
  name       = "spread"

  vms_rule {
    affinity = "negative"
  }
}

resource "ovirt_vm_affinity_group" "web" {
  cluster_id        = data.ovirt_cluster.main.id
  affinity_group_id = ovirt_affinity_group.spread.id
  vm_id             = ovirt_vm.web.id
}
