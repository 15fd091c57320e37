data "ovirt_datacenter" "main" {
  name = "Default"
}

resource "ovirt_network" "web" {
  name           = "web"
  description    = "Faces the load balancers"
  data_center_id = data.ovirt_datacenter.main.id
  vlan_id        = 100
  mtu            = 9000
  label          = "public"
  name_servers   = ["192.0.2.53"]
}
