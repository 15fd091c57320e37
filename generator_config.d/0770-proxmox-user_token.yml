    user_token:
      item: /access/users/{user_id}/token/{token_name}
      id: "{user_id}!{token_name}"
      overlay: user_token
      members: listed
      ignore: [regenerate] # an action, which would end the secret in state
      attributes:
        comment: {codec: trim, clears: true}
        expiration_date: {wire: expire, codec: time, clears: true}
        privileges_separation: {wire: privsep, default: true}
        value: {extra: true, computed: true, unread: true, sensitive: true}
