data "ovirt_vm_pool" "desktops" {
  name = "desktop-??"
}
