    users:
      list: GET /access/users?full=1
      like: user
      overlay: none
      ignore: [acl]
      attributes:
        groups: {type: list(string), default: []}
      order: user_id
      columns:
        user_ids: user_id
        comments: comment
        emails: email
        enabled: enabled
        expiration_dates: expiration_date
        first_names: first_name
        last_names: last_name
        groups: groups
        keys: keys
