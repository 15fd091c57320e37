# The base version, whatever is published later.
data "ovirt_template" "base" {
  name = "debian-12"
}

data "ovirt_template" "newest" {
  name        = "debian-12"
  most_recent = true
}
