data "proxmox_virtual_environment_containers" "running_wikis" {
  tags = ["wiki"]

  filter {
    name   = "status"
    values = ["running"]
  }
}
