    host_pm:
      overlay: host_pm
      path: /hosts/{host_id}/fenceagents
      item: /hosts/{host_id}/fenceagents/{id}
      required: [type, address, username]
      secret: [password]
      ignore: [comment, concurrent, description, name]
      defaults: {order: 1}
      attributes:
        # The engine keeps the port among the options, which it replaces as a whole.
        options: {codec: named, always: true}
        port: {always: true}
        enabled: {extra: true, type: bool, default: true}
      lookup: [id, type, address]
      listing: host_pms

