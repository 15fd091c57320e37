data "ovirt_external_providers" "all" {
  type = "os_image"
}
