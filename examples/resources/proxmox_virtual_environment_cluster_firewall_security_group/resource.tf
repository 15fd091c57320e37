resource "proxmox_virtual_environment_cluster_firewall_security_group" "web" {
  name    = "web"
  comment = "Public web servers"

  rule {
    type   = "in"
    action = "ACCEPT"
    macro  = "HTTPS"
  }

  rule {
    type    = "in"
    action  = "ACCEPT"
    proto   = "tcp"
    dport   = "8080"
    comment = "Health checks"
  }
}
