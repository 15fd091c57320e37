data "ovirt_external_provider" "images" {
  type = "os_image"
  name = "images"
}
