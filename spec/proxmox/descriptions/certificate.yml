acme_account:
  .: An account with an ACME certificate authority, such as Let's Encrypt. It needs the password of root@pam. A destroy deactivates the account for good.
  name: &name The account's name in the cluster.
  contact: The mail addresses that the authority may write to, separated by commas.
  directory: The URL of the authority's directory. Proxmox VE takes Let's Encrypt if there is none.
  tos: The URL of the authority's terms of service. Giving it accepts them.
  eab_kid: The key id that ties the account to one that you already have with the authority.
  eab_hmac_key: The key of that id.
  location: &location The account's URL at the authority.
  created_at: &created When it was registered.
data.acme_account:
  .: Reports one ACME account. It needs the password of root@pam.
  name: The account's name in the cluster, if not `default`.
  account: What the authority holds about the account.
  account.contact: Its contacts, as `mailto:` addresses.
  account.created_at: *created
  account.status: Whether it is `valid`.
  directory: The URL of the authority's directory.
  location: *location
  tos: The URL of the terms of service that were accepted.
data.acme_accounts:
  .: Lists the names of the cluster's ACME accounts.
  name: *name

acme_dns_plugin:
  .: Access to a DNS provider, with which nodes answer an ACME authority's DNS challenges.
  <<: &plugin
    plugin: The plugin's id.
    api: The DNS provider, by its name in acme.sh, such as `cf`.
    data: The variables that this provider's script reads, such as `CF_Token`.
    validation_delay: How many seconds to let a new record spread before the authority looks.
    digest: A checksum of all plugins' settings.
  digest: A checksum of all plugins' settings. Leave it out.
  disable: Switch the plugin off, keeping its settings.
data.acme_plugin:
  .: Reports one ACME challenge plugin.
  <<: *plugin
  type: &type "`dns`, or `standalone` for HTTP challenges."
data.acme_plugins:
  .: Lists the ACME challenge plugins.
  <<: *plugin
  type: *type

acme_certificate:
  .: >-
    A certificate from an ACME authority for a node's web interface and API. The node renews it automatically.
    Changing the account or the domains orders a new certificate in place. A destroy restores the cluster's own
    certificate, so the provider must trust both certificates.
  id: &node The node's name.
  node_name: *node
  account: The name of the ACME account.
  domains: The names that the certificate is for. At most six may have a plugin or an alias.
  domains.domain: The DNS name.
  domains.plugin: The DNS plugin that answers its challenge. Without one, the node answers over HTTP on port 80.
  domains.alias: The domain to which its DNS challenge is delegated.
  force: Let the first order replace a certificate that the node already has.
  certificate: The certificate in PEM form.
  fingerprint: &fingerprint Its SHA-256 fingerprint.
  issuer: &issuer Who signed it.
  subject: &subject Whom it names.
  subject_alternative_names: &names The names and addresses that it is valid for.
  not_before: &start When it becomes valid.
  not_after: &end When it expires.

certificate:
  .: >-
    Your own certificate for a node's web interface and API. A destroy restores the cluster's own certificate, so the
    provider must trust both certificates.
  id: The node's name followed by `_certificate`.
  node_name: *node
  certificate: The certificate in PEM form, optionally followed by its chain.
  certificate_chain: The intermediate certificates in PEM form.
  private_key: The certificate's key in PEM form, without a passphrase. Set this or `private_key_wo`.
  overwrite: Replace a certificate that the node already has, instead of failing.
  file_name: The name of its file on the node.
  ssl_fingerprint: *fingerprint
  issuer: *issuer
  subject: *subject
  subject_alternative_names: *names
  start_date: *start
  expiration_date: *end
  public_key_size: The key's size in bits.
  public_key_type: The key's algorithm.
