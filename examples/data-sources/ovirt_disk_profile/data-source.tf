data "ovirt_disk_profile" "limited" {
  name = "limited"
}
