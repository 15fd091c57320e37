resource "ovirt_mac_pool" "lab" {
  name = "lab"
  ranges = [
    { from = "02:00:00:AA:00:00", to = "02:00:00:AA:00:FF" },
  ]
}
