resource "ovirt_storage_connection" "san" {
  type    = "iscsi"
  address = "san2.example.test"
  port    = 3260
  target  = "iqn.2020-01.test.example:archive"

  username            = "ovirt"
  password_wo         = "change-me"
  password_wo_version = 1
}
