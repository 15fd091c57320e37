resource "ovirt_external_provider" "images" {
  type = "os_image"
  name = "images"
  url  = "https://glance.example.test:9292"

  requires_authentication = true
  authentication_url      = "https://keystone.example.test:5000/v2.0"
  tenant_name             = "ovirt"
  username                = "engine"
  password_wo             = "change-me"
  password_wo_version     = 1
}
