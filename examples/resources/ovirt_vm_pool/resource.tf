data "ovirt_cluster" "main" {
  name = "Default"
}

data "ovirt_template" "debian" {
  name = "debian-12"
}

resource "ovirt_vm_pool" "desktops" {
  name         = "desktop-??"
  cluster_id   = data.ovirt_cluster.main.id
  template_id  = data.ovirt_template.debian.id
  size         = 2
  max_user_vms = 1
}
