data "ovirt_templates" "debian" {
  name          = "debian-12"
  fail_on_empty = true
}
