user:
  .: A user account. With the `pve` realm the cluster keeps its password too.
  id: Same as `user_id`.
  user_id: The login name with its realm, such as `alice@pve`.
  password: The password, for the `pve` and `pam` realms. Changing it later needs a provider login with a password, since no API token may do that.
  enabled: Whether the user may log in.
  expiration_date: When the account stops working, in RFC 3339 form. The start of 1970 means never.
  groups: All the groups that the user is in. The user is removed from any group that is not listed.
  comment: A note about the user.
  email: The user's mail address.
  first_name: The user's given name.
  last_name: The user's family name.
  keys: Key ids for a realm's second factor.
  acl: >-
    A role that the user has on a path. If you write any `acl` block, the provider removes the user's entries that no
    block lists.
  acl.path: &acl_path The access path, such as `/vms/100` or `/storage/local`.
  acl.role_id: &acl_role The role that is granted.
  acl.propagate: &acl_propagate Whether the role holds on the paths below too.
data.user:
  .: Reads a user account and its access entries.
  groups: The groups that the user is in.
  acl: The roles that are granted to the user directly.
data.users:
  .: Lists the user accounts, by id. Each attribute has one element for each user.
  id: Always `users`.
  user_ids: The login names with their realms.
  comments: The notes.
  emails: The mail addresses.
  enabled: Whether each may log in.
  expiration_dates: When each account stops working. The start of 1970 means never.
  first_names: The given names.
  last_names: The family names.
  groups: The groups of each user.
  keys: The key ids for a second factor.
group:
  .: A group of users. To add a user to it, list the group in that user's `groups`.
  id: Same as `group_id`.
  group_id: The group's name.
  comment: A note about the group.
  members: The users in the group.
  acl: >-
    A role that the group has on a path. If you write any `acl` block, the provider removes the group's entries that
    no block lists.
  acl.path: *acl_path
  acl.role_id: *acl_role
  acl.propagate: *acl_propagate
data.group:
  .: Reads a group of users and its access entries.
  acl: The roles that are granted to the group.
data.groups:
  .: Lists the groups of users, by name.
  id: Always `groups`.
  group_ids: The names.
  comments: The notes, in the same order.
role:
  .: A named set of privileges, which `proxmox_acl` grants.
  id: Same as `role_id`.
  role_id: The role's name. Only built-in roles start with `PVE`.
  privileges: The privileges, such as `VM.Audit`.
  special: Whether the role is built in.
data.role:
  .: Reads a role, built in or not.
data.roles:
  .: Lists the roles, by name. Each attribute has one element for each role.
  id: Always `roles`.
  role_ids: The names.
  privileges: The privileges of each role.
  special: Whether each is built in.
user_token:
  .: >-
    An API token. Its secret is stored in state. To get a token that is not stored, use the ephemeral resource of the
    same name.
  id: "`<user_id>!<token_name>`, which `proxmox_acl` takes as `token_id`."
  user_id: The user that the token acts for.
  token_name: The token's name, of two characters or more.
  comment: A note about the token.
  expiration_date: When the token stops working, in RFC 3339 form. If you omit this, it lasts as long as its user.
  privileges_separation: Whether the token has only what its own access entries grant. Otherwise it has all of its user's privileges.
  value: >-
    `<user_id>!<token_name>=<secret>`, in the form that the provider's `api_token` accepts. Proxmox VE returns the
    secret only once, so this is null after an import.
acl:
  .: Grants a role on a path to one user, group or token.
  id: "`<path>?<user, group or token>?<role_id>`."
  path: *acl_path
  role_id: *acl_role
  propagate: *acl_propagate
  user_id: The user who gets the role. Set exactly one of `user_id`, `group_id` and `token_id`.
  group_id: The group that gets the role.
  token_id: The token that gets the role, as `<user>!<name>`.
pool:
  .: A pool, which gathers guests and storages so that one access entry covers them. Only an empty one can be destroyed.
  id: Same as `pool_id`.
  pool_id: The pool's name; `parent/child` for a nested one.
  comment: A note about the pool.
  members: The guests and storages in the pool.
  members.id: The member's id in the cluster, such as `qemu/100`.
  members.type: "`qemu`, `lxc` or `storage`."
  members.node_name: The node that has the member.
  members.vm_id: A guest's id, or 0.
  members.datastore_id: A storage's name, or empty.
data.pool:
  .: Reads a pool and its members.
data.pools:
  .: Lists the pools.
  id: Always `pools`.
  pool_ids: The names, sorted.
pool_membership:
  .: Puts one guest or storage in a pool. A guest can be in only one pool, so this takes it out of any other.
  id: "`<pool_id>/<type>/<vm_id or storage_id>`."
  type: "`vm` for any guest, or `storage`."
  pool_id: The pool.
  vm_id: The id of a VM or container. Set either this or `storage_id`.
  storage_id: The name of a storage.
realm_ldap:
  .: A realm whose users log in against an LDAP directory.
  id: &realm_id Same as `realm`.
  realm: &realm The realm's name, which follows the `@` in its users' ids.
  comment: &realm_comment The text that the login form shows for the realm.
  default: &realm_default Whether the login form starts with this realm. Only one realm can have that.
  server1: The directory server's name or address.
  server2: A server to try when the first does not answer.
  port: The servers' port, if it is not the usual one of `mode`.
  mode: How the connection is protected.
  secure: Whether to use LDAPS.
  verify: Whether the server's certificate must be trusted.
  ssl_version: The TLS version to speak.
  ca_path: The file or folder on the nodes with the authorities to trust.
  cert_path: The file on the nodes with a client certificate.
  cert_key_path: The file on the nodes with that certificate's key.
  base_dn: The entry below which users are searched.
  bind_dn: The account that searches the directory. If you omit this, searches are anonymous.
  bind_password: The password of `bind_dn`.
  user_attr: The LDAP attribute that holds the login name.
  case_sensitive: Whether case matters in login names.
  filter: An LDAP filter that picks the users to sync.
  user_classes: The object classes of users, separated by commas.
  sync_attributes: Which LDAP attribute fills each user field in a sync, such as `email=mail,firstname=givenName`.
  sync_defaults_options: The default options of a sync, such as `scope=both,enable-new=1`.
  group_dn: The entry below which groups are searched, if not `base_dn`.
  group_filter: An LDAP filter that picks the groups to sync.
  group_classes: The object classes of groups, separated by commas.
  group_name_attr: The LDAP attribute that holds a group's name.
realm_openid:
  .: A realm whose users log in through an OpenID Connect provider.
  id: *realm_id
  realm: *realm
  comment: *realm_comment
  default: *realm_default
  issuer_url: The identity provider's issuer URL.
  client_id: The id under which the cluster is registered there.
  client_key: The secret of that registration.
  scopes: The scopes to ask for, separated by spaces.
  prompt: The `prompt` parameter of a login, such as `consent`.
  acr_values: The authentication classes to ask for.
  audiences: Further audiences that an ID token may name.
  username_claim: The claim that becomes the login name.
  autocreate: Whether a first login creates the user.
  groups_claim: The claim that lists a user's groups.
  groups_autocreate: Whether a login creates the groups that are missing.
  groups_overwrite: Whether a login also takes the user out of groups that the claim lacks.
  query_userinfo: Whether claims are also fetched from the user info endpoint.
realm_sync:
  .: Copies users and groups from an LDAP or Active Directory realm, at creation and whenever an argument gets a new value. Destroying it removes nobody.
  id: *realm_id
  realm: The realm to sync.
  scope: What to copy. It must be set here or in the realm's `sync_defaults_options`.
  remove_vanished: "What to remove when the directory no longer has it: any of `acl`, `entry` and `properties` with semicolons between them, or `none`."
  enable_new: Whether new users may log in at once.
  dry_run: Whether only to log what would change.
  full: Same as `entry;properties` in `remove_vanished`.
  purge: Same as `acl` in `remove_vanished`.
