tofu import proxmox_realm_ldap.corp corp
