    host_pm:
      overlay: host_pm
      path: /hosts/{host_id}/fenceagents
      item: /hosts/{host_id}/fenceagents/{id}
      required: [type, address, username]
      secret: [password]
      ignore: [comment, concurrent, description, name]
      defaults: {order: 1}
      attributes:
        options: {codec: named, always: true}
        enabled: {extra: true, type: bool, default: true}
      lookup: [id, type, address]
      listing: host_pms

