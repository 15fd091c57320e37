    user:
      like: user
      attributes:
        groups: {type: list(string), default: []}
        acl: &access_acl_report {object: set, extra: true}
