    realm_ldap:
      <<: &access_realm
        path: /access/domains
        item: /access/domains/{realm}
        id: "{realm}"
        members: listed
        omitted: clears
      constants: {type: ldap}
      ignore: [audiences] # only OpenID realms take it
      attributes:
        bind_password: {wire: password, secret: true}
        ca_path: capath
        cert_path: cert
        cert_key_path: certkey
        comment: {codec: trim}
        secure: {inherit: true, absent: "0", deprecated: Use mode instead.} # generated configuration omits it
        ssl_version: sslversion
        sync_defaults_options: {wire: sync-defaults-options, codec: sorted}
        case_sensitive: case-sensitive
      required: [server1, base_dn]
      include: [server2, port, mode, bind_dn, filter, user_classes, sync_attributes, group_dn, group_filter, group_classes, group_name_attr]
      defaults: {user_attr: uid, verify: false, default: false, case_sensitive: true}
