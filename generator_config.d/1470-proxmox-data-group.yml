    group:
      like: group
      attributes:
        acl: *access_acl_report
