    acme_plugins:
      overlay: acme_plugin
      list: GET /cluster/acme/plugins
      members: listed
      attributes: *acme_plugin_attributes
      items: plugins
      order: plugin
