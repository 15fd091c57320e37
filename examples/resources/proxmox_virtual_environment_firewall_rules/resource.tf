resource "proxmox_virtual_environment_cluster_firewall_security_group" "web" {
  name = "web"

  rule {
    type   = "in"
    action = "ACCEPT"
    macro  = "HTTPS"
  }
}

resource "proxmox_virtual_environment_firewall_rules" "pve" {
  node_name = "pve"

  rule {
    type    = "in"
    action  = "ACCEPT"
    source  = "192.0.2.0/24"
    proto   = "tcp"
    dport   = "22,8006"
    comment = "Administration"
  }

  rule {
    security_group = proxmox_virtual_environment_cluster_firewall_security_group.web.name
  }
}
