data "ovirt_storage_connections" "all" {
  type = "iscsi"
}
