    acme_plugin:
      overlay: acme_plugin
      read: GET /cluster/acme/plugins/{plugin}
      members: listed
      attributes: &acme_plugin_attributes
        plugin: {extra: true}
        api: {extra: true, default: ""}
        data: {extra: true, wire: variables, type: map(string), sensitive: true}
        digest: {extra: true, default: ""}
        type: {extra: true}
        validation_delay: {extra: true, wire: validation-delay, type: int, default: 30}
