data "ovirt_vnic_profile" "management" {
  name = "ovirtmgmt"
}
