resource "proxmox_realm_ldap" "corp" {
  realm   = "corp"
  server1 = "ldap.example.com"
  base_dn = "ou=people,dc=example,dc=com"
  mode    = "ldaps"
  verify  = true

  bind_dn                  = "cn=proxmox,dc=example,dc=com"
  bind_password_wo         = "change-me-soon"
  bind_password_wo_version = 1

  sync_defaults_options = "scope=both,enable-new=1"
}
