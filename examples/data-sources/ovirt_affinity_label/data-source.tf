data "ovirt_affinity_label" "gpu" {
  name = "gpu"
}
