user:
  backing: recorded
  differences:
    - The password has a write-only form, and changing it works for logins other than root@pam.
    - Omitting `groups` takes the user out of every group.
    - An update leaves the unchanged `acl` blocks in force, and grants before it revokes.
data.users: {backing: recorded}
group:
  backing: recorded
  differences:
    - An update leaves the unchanged `acl` blocks in force, and grants before it revokes.
data.groups: {backing: recorded}
role: {backing: recorded}
data.roles: {backing: recorded}
user_token:
  backing: source
  differences:
    - It is also an ephemeral resource.
    - A token that was deleted by hand is made again, instead of failing the refresh.
acl:
  backing: recorded
  differences:
    - An entry that the login may not see fails the refresh, instead of counting as deleted.
pool: {backing: recorded}
data.pools: {backing: recorded}
pool_membership:
  backing: recorded
  differences:
    - A guest or storage that is in the pool already is adopted.
    - Nested pools work.
realm_ldap:
  backing: source
  differences:
    - "`bind_password` has a write-only form, and removing it from the configuration leaves the stored one."
realm_openid:
  backing: source
  differences:
    - Removing `client_key` from the configuration leaves the stored one.
realm_sync:
  backing: source
  differences:
    - Removing an argument does not sync again, and another `realm` replaces the resource.
