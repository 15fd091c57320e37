data "proxmox_virtual_environment_vms" "debian_templates" {
  tags = ["debian"]

  filter {
    name   = "template"
    values = ["true"]
  }
  filter {
    name   = "name"
    values = ["^base-"]
    regex  = true
  }
}
