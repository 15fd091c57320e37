data "ovirt_datacenter" "main" {
  name = "Default"
}

resource "ovirt_qos" "modest" {
  data_center_id = data.ovirt_datacenter.main.id
  name           = "modest"
  type           = "network"

  outbound_average = 100
  outbound_peak    = 200
  outbound_burst   = 50
}
