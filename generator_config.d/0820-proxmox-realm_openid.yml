    realm_openid:
      <<: *access_realm
      constants: {type: openid}
      attributes:
        comment: {codec: trim}
      required: [issuer_url, client_id]
      secret: [client_key]
      include: [audiences, username_claim, groups_claim, prompt, acr_values]
      inherit: [autocreate, groups_autocreate, groups_overwrite, query_userinfo, scopes, default]
