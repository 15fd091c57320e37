    realm_openid:
      <<: *access_realm
      constants: {type: openid}
      attributes:
        comment: {codec: trim}
        autocreate: &realm_switch {inherit: true, absent: "0"}
        default: *realm_switch
        groups_autocreate: *realm_switch
        groups_overwrite: *realm_switch
        query_userinfo: {inherit: true, absent: "1"}
        scopes: {inherit: true, absent: email profile}
      required: [issuer_url, client_id]
      secret: [client_key]
      include: [audiences, username_claim, groups_claim, prompt, acr_values]
