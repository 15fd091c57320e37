    acme_accounts:
      list: GET /cluster/acme/account
      attributes: {name: {extra: true}}
      columns: {accounts: name}
      sets: [accounts]
