    acme_account:
      overlay: acme_account
      path: /cluster/acme/account
      item: /cluster/acme/account/{name}
      members: listed
      include: [contact, directory]
      secret: [eab_hmac_key, eab_kid]
      computed: [location]
      defaults: {name: default}
      attributes:
        created_at: {extra: true, wire: account.createdAt, computed: true}
        tos: {wire: tos_url, read_wire: tos}

