resource "proxmox_virtual_environment_hosts" "pve" {
  node_name = "pve"

  entry {
    address   = "127.0.0.1"
    hostnames = ["localhost"]
  }

  entry {
    address   = "192.0.2.10"
    hostnames = ["pve.example.com", "pve"]
  }
}
