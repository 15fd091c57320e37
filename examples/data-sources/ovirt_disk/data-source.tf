data "ovirt_disk" "database" {
  alias = "database"
}
