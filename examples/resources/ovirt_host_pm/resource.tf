data "ovirt_host" "first" {
  name = "host1"
}

resource "ovirt_host_pm" "bmc" {
  host_id = data.ovirt_host.first.id
  type    = "ipmilan"
  address = "bmc1.example.test"
  port    = 623
  options = { lanplus = "1" }

  username            = "fence"
  password_wo         = "change-me"
  password_wo_version = 1
}
