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

resource "ovirt_snapshot" "installed" {
  vm_id               = ovirt_vm.web.id
  description         = "Freshly installed"
  persist_memorystate = false
}
