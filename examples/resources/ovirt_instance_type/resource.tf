resource "ovirt_instance_type" "build" {
  name           = "build"
  description    = "For compilers"
  cpu_cores      = 4
  memory         = "8GiB"
  maximum_memory = "32GiB"
}
