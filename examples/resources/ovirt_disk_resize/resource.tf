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

data "ovirt_disk_attachments" "web" {
  vm_id = ovirt_vm.web.id
}

resource "ovirt_disk_resize" "boot" {
  disk_id = one(data.ovirt_disk_attachments.web.attachments).disk_id
  size    = "20GiB"
}
