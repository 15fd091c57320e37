resource "ovirt_datacenter" "east" {
  name                  = "east"
  description           = "The second site"
  compatibility_version = "4.5"
  quota_mode            = "audit"
}
