data "ovirt_storage_domain" "fast" {
  name = "fast"
}
