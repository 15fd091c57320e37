# Every type of oVirt/ovirt v2.2.0, written as that provider takes it.
# main.state.json is what v2.2.0 stored after applying this to the simulator, and
# guide.state.json what it stored for the five resources of the guide to moving over.
# Their provider address lacks its host, so that OpenTofu and Terraform both take it.

variable "cluster_id" {}
variable "template_id" {}
variable "storage_domain_id" {}
variable "vnic_profile_id" {}

data "ovirt_blank_template" "blank" {}

data "ovirt_templates" "debian" {
  name = "debian-12"
}

data "ovirt_template_disk_attachments" "debian" {
  template_id = var.template_id
}

data "ovirt_cluster_hosts" "all" {
  cluster_id = var.cluster_id
}

resource "ovirt_vm" "app" {
  name        = "app"
  cluster_id  = var.cluster_id
  template_id = tolist(data.ovirt_templates.debian.templates)[0].id
  cpu_sockets = 2
  cpu_cores   = 1
  cpu_threads = 1
  memory      = 3221225472
  lifecycle { ignore_changes = [os_type, placement_policy_affinity, placement_policy_host_ids] }
}

resource "ovirt_vm_disks_resize" "app" {
  vm_id = ovirt_vm.app.id
  size  = 12884901888
}

resource "ovirt_disk" "journal" {
  alias             = "journal"
  storage_domain_id = var.storage_domain_id
  format            = "raw"
  sparse            = true
  size              = 12884901888
}

resource "ovirt_disk_attachment" "journal" {
  vm_id          = ovirt_vm_disks_resize.app.vm_id
  disk_id        = ovirt_disk.journal.id
  disk_interface = "virtio"
  active         = true
}

resource "ovirt_nic" "backend" {
  vm_id           = ovirt_vm.app.id
  name            = "backend"
  vnic_profile_id = var.vnic_profile_id
}

resource "ovirt_vm_graphics_consoles" "app" {
  vm_id = ovirt_vm.app.id
}

resource "ovirt_tag" "blue" {
  name = "blue"
}

resource "ovirt_vm_tag" "app" {
  tag_id = ovirt_tag.blue.id
  vm_id  = ovirt_vm.app.id
}

resource "ovirt_affinity_group" "apart" {
  cluster_id = var.cluster_id
  name       = "apart"
  vms_rule {
    affinity = "negative"
  }
}

data "ovirt_affinity_group" "apart" {
  cluster_id = var.cluster_id
  name       = ovirt_affinity_group.apart.name
}

resource "ovirt_vm_affinity_group" "app" {
  cluster_id        = var.cluster_id
  affinity_group_id = data.ovirt_affinity_group.apart.id
  vm_id             = ovirt_vm.app.id
}

resource "ovirt_vm_start" "app" {
  vm_id      = ovirt_vm.app.id
  depends_on = [ovirt_disk_attachment.journal, ovirt_nic.backend, ovirt_vm_graphics_consoles.app]
}

data "ovirt_wait_for_ip" "app" {
  vm_id = ovirt_vm_start.app.vm_id
}

data "ovirt_disk_attachments" "app" {
  vm_id = ovirt_disk_attachment.journal.vm_id
}

resource "ovirt_vm" "builder" {
  name        = "builder"
  cluster_id  = var.cluster_id
  template_id = data.ovirt_blank_template.blank.id
  lifecycle { ignore_changes = [os_type, placement_policy_affinity, placement_policy_host_ids] }
}

resource "ovirt_disk_from_image" "base" {
  alias             = "base"
  storage_domain_id = var.storage_domain_id
  format            = "raw"
  sparse            = true
  source_file       = "base.img"
}

resource "ovirt_disk_resize" "base" {
  disk_id = ovirt_disk_from_image.base.id
  size    = 2147483648
}

resource "ovirt_disk_attachments" "builder" {
  vm_id = ovirt_vm.builder.id
  attachment {
    disk_id        = ovirt_disk_resize.base.disk_id
    disk_interface = "virtio_scsi"
    bootable       = true
    active         = true
  }
}

resource "ovirt_template" "base" {
  vm_id = ovirt_disk_attachments.builder.vm_id
  name  = "base"
}

resource "ovirt_vm_optimize_cpu_settings" "builder" {
  vm_id = ovirt_template.base.vm_id
}
