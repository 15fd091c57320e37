    node_config:
      overlay: settings
      prefix: proxmox_
      item: /nodes/{node_name}/config
      id: "{node_name}"
      reset: true
      members: listed
      attributes:
        description: {codec: trim, clears: true}

