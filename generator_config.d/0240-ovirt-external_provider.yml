    external_provider:
      path: /openstacknetworkproviders
      item: /openstacknetworkproviders/{id}
      kinds: {network: /openstacknetworkproviders, os_image: /openstackimageproviders, os_volume: /openstackvolumeproviders, foreman: /externalhostproviders}
      import: ["{type}/{id}"]
      destroy_warning: Networks that the engine took from this provider are removed from the engine with it.
      required: [name]
      clears: [description]
      always: [tenant_name, data_center_id]
      needs: {type=network|os_image|os_volume: [authentication_url, properties]}
      secret: [password]
      ignore: [agent_configuration, comment, plugin_type]
      attributes: {network_type: {wire: type, replace: true}, properties: {codec: named}, data_center_id: {wire: data_center.id, extra: true}}
      lookup: [id, name]
      listing: external_providers

