data "ovirt_storage_domain" "data" {
  name = "data"
}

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

resource "ovirt_disk" "uploads" {
  alias             = "uploads"
  storage_domain_id = data.ovirt_storage_domain.data.id
  format            = "cow"
  size              = "10GiB"
}

resource "ovirt_disk" "logs" {
  alias             = "logs"
  storage_domain_id = data.ovirt_storage_domain.data.id
  format            = "cow"
  size              = "10GiB"
}

resource "ovirt_disk_attachments" "web" {
  vm_id = ovirt_vm.web.id

  attachment {
    disk_id        = ovirt_disk.uploads.id
    disk_interface = "virtio_scsi"
    active         = true
  }

  attachment {
    disk_id        = ovirt_disk.logs.id
    disk_interface = "virtio"
    active         = true
  }
}
