data "ovirt_template" "origin" {
  name = "debian-12"
}

data "ovirt_template_disk_attachments" "debian" {
  template_id = data.ovirt_template.origin.id
}
