data "ovirt_storage_domains" "all" {
  type = "data"
}
