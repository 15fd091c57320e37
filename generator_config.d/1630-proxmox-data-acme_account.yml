    acme_account:
      overlay: acme_account_details
      attributes:
        name: {local: true, default: default}
        account: {extra: true, object: single, wire: account}
        account.contact: {type: list(string), default: []}
        account.created_at: {wire: createdAt, default: ""}
        account.status: {default: ""}
        directory: {extra: true, default: ""}
        location: {extra: true, default: ""}
        tos: {extra: true, default: ""}
