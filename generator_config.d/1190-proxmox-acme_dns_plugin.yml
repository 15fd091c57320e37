    acme_dns_plugin:
      overlay: acme_plugin
      path: /cluster/acme/plugins
      item: /cluster/acme/plugins/{plugin}
      constants: {type: dns}
      members: listed
      clears: [disable]
      attributes:
        plugin: {wire: id, read_wire: plugin}
        api: {required: true, unchecked: true}
        data: {extra: true, wire: variables, type: map(string), clears: true, sensitive: true, write_only: true}
        validation_delay: {default: 30, min: 0, max: 172800}
        digest: {volatile: true}

