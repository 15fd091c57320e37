data "ovirt_host" "first" {
  name = "host1"
}

resource "ovirt_affinity_label" "gpu" {
  name     = "gpu"
  host_ids = [data.ovirt_host.first.id]
}
