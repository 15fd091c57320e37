    acme_account:
      overlay: acme_account_details
      attributes:
        name: {local: true, default: default}
        account: {extra: true, object: single, wire: account}
        account.contact: {type: list(string)}
        account.created_at: createdAt
        account.status:
        directory: {extra: true}
        location: {extra: true}
        tos: {extra: true}
