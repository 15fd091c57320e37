resource "proxmox_realm_ldap" "corp" {
  realm   = "corp"
  server1 = "ldap.example.com"
  base_dn = "ou=people,dc=example,dc=com"
}

resource "proxmox_realm_sync" "corp" {
  realm           = proxmox_realm_ldap.corp.id
  scope           = "users"
  remove_vanished = "acl;entry"
}
