resource "proxmox_virtual_environment_group" "operators" {
  group_id = "operators"
  acl {
    path    = "/vms"
    role_id = "PVEVMUser"
  }
}

resource "proxmox_virtual_environment_user" "alice" {
  user_id         = "alice@pve"
  password        = "not-a-real-password"
  groups          = [proxmox_virtual_environment_group.operators.id]
  expiration_date = "2040-01-01T00:00:00Z"
}

resource "proxmox_virtual_environment_user" "bare" {
  user_id = "bare@pve"
}

resource "proxmox_virtual_environment_role" "power" {
  role_id    = "Power"
  privileges = ["VM.PowerMgmt", "VM.Audit"]
}

resource "proxmox_virtual_environment_user_token" "api" {
  user_id    = proxmox_virtual_environment_user.bare.id
  token_name = "api"
}

resource "proxmox_acl" "api" {
  path     = "/vms"
  role_id  = proxmox_virtual_environment_role.power.id
  token_id = proxmox_virtual_environment_user_token.api.id
}

resource "proxmox_virtual_environment_pool" "web" {
  pool_id = "web"
}

resource "proxmox_pool_membership" "guest" {
  pool_id = proxmox_virtual_environment_pool.web.id
  vm_id   = 100
}

resource "proxmox_realm_ldap" "corp" {
  realm         = "corp"
  server1       = "ldap.example.com"
  base_dn       = "dc=example,dc=com"
  bind_dn       = "cn=proxmox,dc=example,dc=com"
  bind_password = "not-a-real-password"
}

resource "proxmox_realm_sync" "corp" {
  realm      = proxmox_realm_ldap.corp.id
  scope      = "both"
  enable_new = false
}

resource "proxmox_realm_openid" "sso" {
  realm      = "sso"
  issuer_url = "https://id.example.com"
  client_id  = "proxmox"
  client_key = "not-a-real-key"
}

resource "proxmox_virtual_environment_cluster_firewall" "main" {
  enabled = true
  log_ratelimit {
    burst = 10
  }
}

resource "proxmox_node_firewall" "pve" {
  node_name = "pve"
}

resource "proxmox_virtual_environment_firewall_options" "guest" {
  node_name = "pve"
  vm_id     = 100
  enabled   = true
}

resource "proxmox_virtual_environment_firewall_alias" "office" {
  name = "office"
  cidr = "192.0.2.0/24"
}

resource "proxmox_virtual_environment_firewall_ipset" "guest" {
  node_name = "pve"
  vm_id     = 100
  name      = "peers"
  cidr {
    name = "203.0.113.0/24"
  }
  cidr {
    name    = "192.0.2.99"
    nomatch = true
  }
}

resource "proxmox_virtual_environment_cluster_firewall_security_group" "web" {
  name = "web"
  rule {
    type   = "in"
    action = "ACCEPT"
    macro  = "HTTPS"
  }
}

resource "proxmox_virtual_environment_firewall_rules" "guest" {
  node_name = "pve"
  vm_id     = 100
  rule {
    security_group = proxmox_virtual_environment_cluster_firewall_security_group.web.name
    iface          = "net0"
  }
  rule {
    type    = "out"
    action  = "DROP"
    enabled = false
    log     = "info"
  }
}

resource "proxmox_virtual_environment_firewall_rules" "cluster" {
}

resource "proxmox_network_linux_bond" "uplink" {
  node_name = "pve"
  name      = "bond0"
  slaves    = ["eno2", "eno3"]
}

resource "proxmox_virtual_environment_network_linux_bridge" "guests" {
  node_name  = "pve"
  name       = "vmbr1"
  ports      = [proxmox_network_linux_bond.uplink.name]
  vlan_aware = true
}

resource "proxmox_network_linux_bridge" "bare" {
  node_name = "pve2"
  name      = "vmbr1"
}

resource "proxmox_network_linux_vlan" "storage" {
  node_name = "pve2"
  name      = "vlan30"
  interface = "eno2"
  mtu       = 1400
}

resource "proxmox_haresource" "guest" {
  resource_id = "vm:100"
}

resource "proxmox_harule" "home" {
  rule      = "home"
  type      = "node-affinity"
  resources = [proxmox_haresource.guest.id]
  nodes     = { pve = null }
}
