data "ovirt_storage_connection" "san" {
  address = "san2.example.test"
}
